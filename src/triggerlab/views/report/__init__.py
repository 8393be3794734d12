"""The interactive page. Python computes and words every number; the page's scripts only select and draw."""
