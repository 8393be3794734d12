"""CoLAG: Sakas and Fodor's (2012) domain of 13 syntactic parameters. Start with `space`."""
