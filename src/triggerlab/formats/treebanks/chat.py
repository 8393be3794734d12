"""The utterances of CHAT transcripts as sentences, from their %mor and %gra tiers. pylangacq parses the files."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from triggerlab.formats.file import File, check_size, ending_of
from triggerlab.formats.treebanks.sentences import Sentence
from triggerlab.support.errors import TriggerlabError, counted, listing
from triggerlab.support.progress import tracked

if TYPE_CHECKING:
    from pylangacq import CHAT, Token, Utterance

_STRAY_LINE = re.compile(r"\n(?:(?P<header>@Participants:)|[^@%*\s]|\*(?![^\s:]+ *:))")
_ROOTS = ("ROOT", "INCROOT")
_OLDER_RELATIONS = frozenset(
    ["SUBJ", "ESUBJ", "OBJ2", "POBJ", "PRED", "JCT", "NJCT", "CJCT", "XJCT", "MOD", "CMOD", "COMP", "QUANT", "INCROOT"]
)

# The %mor tier has the values of UD's features without their names. These values belong to only one feature.
_VALUES = {
    "Case": "Nom Acc Dat Gen",
    "Gender": "Masc Fem Neut",
    "Number": "Sing Plur",
    "PronType": "Art Dem Int Prs Rel",
    "Tense": "Past Pres Fut",
    "VerbForm": "Fin Inf Part Ger",
}
_FEATURE_OF = {value: name for name, values in _VALUES.items() for value in values.split()}
_MOODS = ("Ind", "Sub", "Cnd", "Imp")  # beside another of these, Imp is the imperfect
_AGREEMENT = re.compile("(?P<number>[SP])(?P<person>[123])?")


def is_chat(file: File) -> bool:
    """A transcript, or a zip of them."""
    if file.data.startswith(b"PK\x03\x04"):
        return file.ending == ".zip"
    return file.ending == ".cha" or bool(re.match(rb"\s*@(UTF8|Begin)\s", file.opening))


def transcripts_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*")) if _is_transcript(path.relative_to(folder)) and path.is_file()]


def _is_transcript(path: PurePath) -> bool:
    return ending_of(path) == ".cha" and not _is_hidden(path)


def _is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


def read_utterances(file: File, *, needs_universal_relations: bool) -> Iterator[Sentence]:
    """Those of a transcript, a folder or a zip."""
    damaged = []
    for name, transcript in _transcripts(file):
        text = transcript.text
        lines = [number for number, line in enumerate(text.split("\n"), 1) if line.startswith("*")]
        parsed = _parse(text, transcript)
        _refuse_stray_lines(text, transcript)
        comments = _comments(parsed, name)
        utterances = [each for each in parsed.utterances() if each.participant]
        for place, utterance in enumerate(utterances):
            code = utterance.participant or ""
            sentence = _sentence(utterance, f"# speaker = {code}\n{comments.get(code, comments[''])}")
            line = f"{transcript}, line {lines[place]}" if len(lines) == len(utterances) else str(transcript)
            if not sentence.heads and "%gra" in (utterance.tiers or ()):
                damaged.append(line)
            if needs_universal_relations:
                _refuse_older_relations(sentence, line)
            yield sentence
        if transcript is not file:
            file.notices += transcript.notices
    if damaged:
        file.notices.append(
            f"In {counted(len(damaged), 'utterance')}, the words, %mor and %gra do not make one tree. The first is in "
            f"{damaged[0]}."
        )


def _transcripts(file: File) -> Iterator[tuple[str, File]]:
    """Each with its name within the folder or zip."""
    if Path(file).is_dir():
        paths = transcripts_in(Path(file))
        for path in tracked(paths, len(paths), "Reading the transcripts"):
            yield path.relative_to(file).as_posix(), File(path)
    elif file.data.startswith(b"PK\x03\x04"):
        yield from _unzipped(file)
    else:
        yield Path(file).name, file


def _unzipped(file: File) -> Iterator[tuple[str, File]]:
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            names = sorted(name for name in archive.namelist() if name[-1:] != "/" and not _is_hidden(PurePath(name)))
            used = [name for name in names if name.casefold().endswith(".cha")]
            if not used:
                raise TriggerlabError(f"{file} has no CHAT transcript, whose name would end in .cha. Unpack it first.")
            if others := sorted(set(names) - set(used)):
                file.notices.append(f"In {file}, these were not read: {listing(others, most=4)}.")
            check_size(str(file), sum(archive.getinfo(name).file_size for name in used), "unpacked bytes")
            for name in tracked(used, len(used), "Reading the transcripts"):
                yield name, File(f"{file}/{name}", archive.read(name))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise TriggerlabError(f"{file} cannot be unpacked ({error}). Copy or pack it again.") from error


def _parse(text: str, transcript: File) -> "CHAT":
    try:
        from pylangacq import CHAT
    except ImportError:
        raise TriggerlabError(
            f"{transcript} is a CHAT transcript, which needs the extra `chat`. Add it with `pip install pylangacq`."
        ) from None
    with warnings.catch_warnings(action="ignore"):  # of tiers that do not line up, which are counted here
        parsed = CHAT.from_strs([text], parallel=False, strict=False)
    if not parsed.headers()[0].participants:
        raise TriggerlabError(f"{transcript} has no @Participants line, so its speakers are unknown. Add one.")
    return parsed


def _refuse_stray_lines(text: str, transcript: File) -> None:
    """pylangacq would pass over them, and give an utterance another's tiers or another transcript's speakers."""
    start = text.find("@Participants:")
    end = text.rfind("\n@End")
    if stray := _STRAY_LINE.search(text, start, end if end > start else len(text)):
        number = text.count("\n", 0, stray.end()) + 1
        problem = "A line of CHAT starts with @, %, a tab, or a speaker such as *MOT:. Correct this one."
        if stray["header"]:
            problem = "A second transcript starts here. Give each a file of its own, in one folder."
        raise TriggerlabError(f"{transcript}, line {number}: {problem}")


def _comments(parsed: "CHAT", name: str) -> dict[str, str]:
    """Each speaker's metadata, under the names that UD's CHILDES has. The age is the child's, whoever speaks."""
    participants = parsed.headers()[0].participants
    shared = f"# transcript = {name}\n"
    for child in [each for each in participants if each.role == "Target_Child"][:1]:
        about = {"speaker_age": child.age and round(child.age.in_months(), 3), "child_name": child.name}
        about["corpus_name"] = child.corpus
        shared += "".join(f"# {key} = {value}\n" for key, value in about.items() if value not in (None, ""))
    return {"": shared} | {each.code: f"# speaker_role = {each.role}\n{shared}" for each in participants}


def _sentence(utterance: "Utterance", comments: str) -> Sentence:
    tokens = utterance.tokens or []
    links = [link for token in tokens if (link := token.gra)]
    heads = [0 if link.rel in _ROOTS else link.head for link in links]
    is_numbered = [link.dep for link in links] == list(range(1, len(tokens) + 1))
    if not is_numbered or heads.count(0) != 1 or max(heads) > len(heads):
        return Sentence(comments, 0, [], [], [], [], [], [], [])
    spellings, lemmas, upos, xpos, features = map(list, zip(*map(_cells, tokens)))
    relations = [link.rel.lower().replace("-", ":") for link in links]
    return Sentence(comments, heads.index(0), spellings, lemmas, upos, xpos, features, list(map(str, heads)), relations)


def _cells(token: "Token") -> tuple[str, ...]:
    """A clitic has no spelling of its own, and so takes its lemma."""
    lemma, upos, xpos, features = _morphology(token.pos or "", token.mor or "")
    return token.word or lemma, lemma, upos, xpos, features


@lru_cache(maxsize=2**14)
def _morphology(category: str, morphemes: str) -> tuple[str, str, str, str]:
    """From `verb` and `see-Fin-Past`, or from the older `v` and `see&PAST=gloss`."""
    lemma, *values = re.split("(?<=.)[-&]", morphemes.partition("=")[0])
    upos = "PUNCT" if category in ("", "cm") else category.rpartition("#")[2].upper()
    features: dict[str, list[str]] = {"Mor": values} if values else {}
    for value in values:
        if value in _FEATURE_OF:
            features.setdefault(_FEATURE_OF[value], []).append(value)
        elif (agreement := _AGREEMENT.fullmatch(value)) and upos in ("VERB", "AUX", "PRON"):
            features["Number"] = ["Sing" if agreement["number"] == "S" else "Plur"]
            features |= {"Person": [agreement["person"]]} if agreement["person"] else {}
    if "Fin" in values and (moods := [mood for mood in _MOODS if mood in values]):
        features["Mood"] = moods[:1]
    spelled = "|".join(f"{name}={','.join(features[name])}" for name in sorted(features))
    return lemma or "_", upos, category or "_", spelled or "_"


def _refuse_older_relations(sentence: Sentence, place: str) -> None:
    if older := [relation.upper() for relation in sentence.relations if relation.upper() in _OLDER_RELATIONS]:
        raise TriggerlabError(
            f"{place}: {older[0]} is one of CHAT's older relations, and the built-in mappings need those of Universal "
            "Dependencies. Give a theory file with `treebank` lines, such as `treebank word S: deprel=SUBJ`."
        )
