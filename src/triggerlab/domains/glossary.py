"""The linguistic terms that the built-in spaces' parameters use, for a reader who has not met them."""

_PHRASES = {
    "head": "The word that a phrase is built around, as a verb phrase is around its verb.",
    "complement": "The phrase that a head takes as its partner, such as a verb's object.",
    "finite": "The finite verb or auxiliary is the one that shows tense.",
}
WORD_ORDER = {
    "specifier": "The phrase at the edge of a larger one, outside its head and complement. Here it is the subject.",
    **_PHRASES,
    "verb second": "The finite verb follows exactly one phrase, of any kind, as in German main clauses.",
}
CLAUSES = {
    **_PHRASES,
    "I and C": "Two heads above the verb. I holds tense or an auxiliary, and C is at the top of the clause.",
    "VP and PP": "A verb phrase, and a phrase of a preposition with its object.",
    "topic": "A phrase that is moved to the front of its clause.",
    "wh-item": "A question word such as ‘who’, or a phrase that has one.",
    "stranded": "A preposition is stranded if its object moves without it, as in ‘Who did you talk to?’",
    "affix hopping": "Tense joins a verb that has not moved, as in ‘She never sings’.",
}
CLAUSES_AND_NOUN_PHRASES = {
    **CLAUSES,
    "embedded clause": "A clause inside another. A complementizer, such as ‘that’, introduces it.",
    "clitic": "An unstressed pronoun that leans on the verb, as in French ‘je le vois’.",
    "copula": "The verb ‘be’, where it joins a subject to an adjective.",
    "expletive": "A subject that refers to nothing, as in ‘it rains’.",
    "accusative and ergative": "Cases that mark a transitive verb's object and its subject, or agent.",
    "classifier": "A word that must stand with a numeral, and that depends on the kind of thing counted.",
}
STRESS = {
    "foot": "A group of syllables, one of which is strong and so is stressed. That one is its head.",
    "binary and unbounded": "A binary foot has at most two syllables, and an unbounded one has any number.",
    "word tree": "The grouping of a word's feet. Its strong foot has the main stress.",
    "iterative": "Feet are built across the whole word, and not just once.",
    "extrametrical": "A syllable at the edge of a word is extrametrical if it is left out of every foot.",
    "quantity": "Whether a syllable is heavy or light. Where feet are sensitive to it, heavy syllables attract stress.",
    "nucleus and rime": "A syllable's vowel, and that vowel with any consonants after it.",
}
