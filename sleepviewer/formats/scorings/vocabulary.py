"""What labels mean, as vendors and languages spell them.

A label is understood only if every word of it is. So "Obstructive Apnea", "APNEA-OBSTRUCTIVE" and "A. Obstructive"
are events, while "no apnea seen" stays a comment.
"""

import re
from enum import StrEnum
from functools import lru_cache

from sleepviewer.core import APNEAS, BREATHING_EVENTS, POSITIONS, EventType, Stage
from sleepviewer.formats.spelling import without_accents


class Mark(StrEnum):
    """What a label can mean besides a stage or an event."""

    LIGHTS_OFF = "Lights off"
    LIGHTS_ON = "Lights on"
    NOT_SCORED = "Not scored"
    PERIODIC_MOVEMENT = "PLM"  # one movement to some vendors and the whole series to others


Meaning = Stage | EventType | Mark

STAGE_TEXTS = {stage: f"Sleep stage {'?' if stage is Stage.U else stage}" for stage in Stage}
LONGEST_LABEL = 120
_WORD = re.compile(r"[^\W_]+|\?")
_AND = re.compile(r"\s*[+&]\s*| and | und | et ", re.IGNORECASE)
_SHORTEST_SERIES_S = 15  # four movements, five seconds apart
_WITH = re.compile(r" (?:with |w/|mit |avec )", re.IGNORECASE)


def _spellings(table: dict[Meaning, str]) -> dict[str, Meaning]:
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


_STAGE_WORD = re.compile(
    "sleep|stages?|sleepstage|(schlaf|slaap)(stadium)?|stadium|stade|sommeil|fase|e?stadio|etapa|estagio|stadie|sueno|sonno"
)
_STAGES = _spellings(
    {
        Stage.W: "w wake wakefulness awake wk s0 wach eveil veille wakker waak vigilia veglia vaken vagen despierto",
        Stage.N1: "n1 s1 nrem1 nonrem1 nr1",
        Stage.N2: "n2 s2 nrem2 nonrem2 nr2",
        Stage.N3: "n3 s3 nrem3 nonrem3 nr3 n4 s4 nrem4 nonrem4 nr4 sws",
        Stage.N: "nrem nonrem",
        Stage.R: "r rem paradoxal",
        Stage.U: "movementtime mt unscorable",
        Mark.NOT_SCORED: "unscored notscored unstaged nonscore unknownstage nichtbewertet",
    }
)
# These are stages only after a word such as "stage", or in a column of stages.
_AFTER_STAGE_WORD = _spellings(
    {Stage.W: "0", Stage.N1: "1 i", Stage.N2: "2 ii", Stage.N3: "3 4 iii iv", Stage.U: "?", Mark.NOT_SCORED: "no"}
)
_AMONG_STAGES = _spellings(
    {
        Stage.N: "n nr",
        Stage.U: "u a m art artefact artifact artefakt artefacto artefatto movement mvt bewegung mouvement beweging "
        "indeterminate",
        Mark.NOT_SCORED: "? l ns na nan none null uns unknown undefined missing",
    }
)

# Each concept, with the words that name it once accents are gone.
_CONCEPTS = {
    "apnea": "apn(ea|oea|oe|ee|eu|e|eia)s?",
    "hypopnea": "(hy|hi|i)popn(ea|oea|oe|ee|eu|e|eia)s?|hyp",
    "obstructive": "obstru[ck]?t(ive?|iv[ao]|ief|ieve)|obs|obstr?|ostruttiva",
    "central": "[cz]entra+le?|cent?|cnt|zentr",
    "mixed": "mix|mixed|mixte|mixta|mista|gemischte?|gemengde?",
    "a": "a",
    "h": "h",
    "o": "o",
    "c": "c",
    "m": "m",
    "rera": "reras?",
    "arousal": "arr?ousals?|mi[ck]roarousals?|microeveils?|microreveils?|weckreaktion|microdespertar|microrisveglio",
    "desaturation": "desat|desatura(tion|tie|cion|zione|cao)s?|desaturations?|entsa(e)?ttigung",
    "snoring": "snor(e|es|ing)|schnarchen|ronflements?|snurken|ronquidos?|russamento",
    "limb": "limb|legs?|bein|jambes?|been|piernas?",
    "movement": "movements?|mvt|bewegung|mouvements?|beweging|movimientos?",
    "lm": "lm|mj|legmvt|beinbewegung|beenbeweging",
    "periodic": "periodic|periodische|periodiques?",
    "plm": "plm|mpj",
    "plms": "plms",
    "cheyne": "cheyne|cheynestokes|cs|csr|csb",
    "hypoventilation": "hypoventilat(ion|ie)",
    "bruxism": "bruxism(e|us|o)?",
    "bradycardia": "brady([ck]ardi[ae])?",
    "tachycardia": "tachy([ck]ardi[ae])?",
    "wide": "wide|wc",
    "narrow": "narrow|nc",
    "asystole": "asystol(e|ie)",
    "atrial": "atrial",
    "fibrillation": "fibrillation",
    "artefact": "art[ei]fa[ck]t(s|e|o)?",
    "supine": "supine|back|dos|dorsal|rue?cken(lage)?|rug(ligging)?|supin[oa]",
    "left": "left|gauche|links|linke|izquierd[ao]|sinistr[ao]|linkerzij",
    "right": "right|droite?|rechts|rechte|derech[ao]|destr[ao]|rechterzij",
    "prone": "prone|ventre|ventral|bauch(lage)?|buik(ligging)?|pron[oa]",
    "upright": "upright|up|sitting|standing|debout|assis|aufrecht|rechtop|sentado",
    "lights": "lights?|licht(er)?|lumieres?|luz|lu[cz]es|luc[ei]",
    "off": "off|out|aus|uit|eteintes?|extinction|apagadas?|spent[ae]",
    "on": "on|an|ein|aan|allumees?|allumage|encendidas?|acces[ae]",
    "eyes": "eyes?|augen|yeux|ogen|ojos|occhi|olhos|ogon|ojne",
    "open": "open(ed)?|auf|offen|g?e?oe?ffne[nt]|ouverts?|ouvrir|ouvrez|ouverture|abiertos|abrir|aperti|abertos|oppna",
    "closed": "closed?|shut|zu|geschlossen|schliessen|ferme[srz]?|fermeture|dicht|gesloten|cerrados|cerrar|chiusi"
    "|fechados|stangda|slutna|lukkede",
    "comment": "comments?|kommentar|commentaire",
    # Words that change nothing.
    "": r"eeg|spo2|sao2|o2|oxygen|relative?|absolute?|events?|body|position|positie|lage|ko?e?rperlage|pos|to"
    r"|change|side|seite|cote|de|des|la|les|los|the|your|bio|cal|biocal|biocalibration|calibration|stokes|breathing"
    r"|respiration|atmung|complex|sinus|signal|lateral|decubitus|cortical|turned|standard|asda|adsa|aasm|arrhythmia|single|unique|train|episode|periode?|micro",
    "number": r"\d+",
    # Words that say more than the type does, so that the label is kept as a note.
    "detail": "spontaneous|spontane?|spont?|resp|respiratory|respiratorische?r?|respiratoire|effort|related|aro|res"
    "|cheshire|lm[lrb]|external|resulting|from|chin|emg|flow|limitation|heart|rate|isolated|isolee?|unclassified|both|bilateral|l|r",
}
_CONCEPT = re.compile("|".join(f"(?P<is_{concept}>{words})" for concept, words in _CONCEPTS.items()))
_PHRASES: dict[Meaning, str] = {
    EventType.APNEA: "apnea",
    EventType.OBSTRUCTIVE_APNEA: "obstructive+apnea obstructive+a o+apnea",
    EventType.CENTRAL_APNEA: "central+apnea central+a c+apnea",
    EventType.MIXED_APNEA: "mixed+apnea mixed+a m+apnea",
    EventType.HYPOPNEA: "hypopnea mixed+hypopnea mixed+h m+hypopnea",
    EventType.OBSTRUCTIVE_HYPOPNEA: "obstructive+hypopnea obstructive+h o+hypopnea",
    EventType.CENTRAL_HYPOPNEA: "central+hypopnea central+h c+hypopnea",
    EventType.RERA: "rera",
    EventType.CHEYNE_STOKES: "cheyne",
    EventType.HYPOVENTILATION: "hypoventilation",
    EventType.DESATURATION: "desaturation",
    EventType.SNORING: "snoring periodic+snoring",
    EventType.LIMB_MOVEMENT: "lm limb+movement plm+lm",
    EventType.PLMS: "plms",
    Mark.PERIODIC_MOVEMENT: "plm periodic+limb+movement periodic+lm",
    EventType.BRUXISM: "bruxism",
    EventType.SINUS_TACHYCARDIA: "tachycardia",
    EventType.WIDE_COMPLEX_TACHYCARDIA: "wide+tachycardia",
    EventType.NARROW_COMPLEX_TACHYCARDIA: "narrow+tachycardia",
    EventType.BRADYCARDIA: "bradycardia",
    EventType.ASYSTOLE: "asystole",
    EventType.ATRIAL_FIBRILLATION: "atrial+fibrillation",
    EventType.BAD_SIGNAL: "artefact",
    EventType.SUPINE: "supine",
    EventType.LEFT: "left",
    EventType.RIGHT: "right",
    EventType.PRONE: "prone",
    EventType.UPRIGHT: "upright",
    EventType.EYES_OPEN: "eyes+open",
    EventType.EYES_CLOSED: "eyes+closed",
    EventType.COMMENT: "comment",
    Mark.LIGHTS_OFF: "lights+off",
    Mark.LIGHTS_ON: "lights+on",
}
_MEANINGS = {frozenset(phrase.split("+")): meaning for phrase, meaning in _spellings(_PHRASES).items()}
_SIDES = frozenset({"left", "right"})
_DETAILS = frozenset({"detail", "number"})
_NOT_CAUSES = frozenset({"artefact", "lights", "eyes", "off", "on", "comment", "a", "h", "o", "c", "m"})
_LIMB_MEANINGS = (EventType.LIMB_MOVEMENT, EventType.PLMS, Mark.PERIODIC_MOVEMENT)
_WHOLE_LABELS: dict[str, Meaning] = {
    **{kind.lower().replace(" ", "").replace("-", ""): kind for kind in EventType},
    "respiratoryeffortrelatedarousal": EventType.RERA,
    "lightsoff": Mark.LIGHTS_OFF,
    "lightson": Mark.LIGHTS_ON,
    "eyesopened": EventType.EYES_OPEN,
    **{f"resp{kind.lower().replace(' ', '')}": kind for kind in APNEAS},
    "bothleg": EventType.LIMB_MOVEMENT,
    "oa": EventType.OBSTRUCTIVE_APNEA,
    "spindle": EventType.SPINDLE,
    "rswa": EventType.R_WITHOUT_ATONIA,
    "afib": EventType.ATRIAL_FIBRILLATION,
    "microeveil": EventType.AROUSAL,
    "relativedesaturation": EventType.DESATURATION,
    "absolutedesaturation": EventType.DESATURATION,
    "legmovement": EventType.LIMB_MOVEMENT,
}
_HINTS = {
    EventType.APNEA: re.compile("apn[eo]|popn|obstru|rera"),
    EventType.DESATURATION: re.compile("desat"),
    EventType.AROUSAL: re.compile("arous|eveil"),
    EventType.LIMB_MOVEMENT: re.compile(r"\b(limb|legs?|p?lms?)\b"),
}
_PAIRED = BREATHING_EVENTS | {EventType.AROUSAL, EventType.DESATURATION, EventType.SNORING, *_LIMB_MEANINGS}


def words_of(text: str) -> list[str]:
    """Return the words in lower case and without accents. A question mark is a word: "apnea?" is no apnea."""
    return _WORD.findall(without_accents(text).casefold().replace("ø", "o"))


def meaning_of(label: str, among_stages: bool = False) -> Meaning | None:
    """Return what a label means, or None. More is a stage `among_stages`, such as "A" for artefact."""
    return _meaning(label, among_stages) if len(label) <= LONGEST_LABEL else None


@lru_cache(maxsize=2**17)
def _meaning(label: str, among_stages: bool) -> Meaning | None:
    words = words_of(label)
    if among_stages and label in ("", "-", "."):
        return Mark.NOT_SCORED
    if label.casefold() in ("leftleg", "rightleg"):  # in two words it is a command of the biocalibration
        return EventType.LIMB_MOVEMENT
    pair = paired_types(label)
    if pair:
        return pair[0]
    event, *cause = _WITH.split(label, 1)
    if cause and "unknown" not in _concepts(cause[0]):  # "Hypopnea with arousal" is a hypopnea
        return _event(_concepts(event))
    return _stage(words, among_stages) or _WHOLE_LABELS.get("".join(words)) or _event(_concepts(label))


@lru_cache(maxsize=4096)
def paired_types(label: str) -> tuple[Meaning, ...]:
    """Return each event of a label such as "Hypopnea + Arousal", the breathing event first. Empty for any other."""
    parts = _AND.split(label) if len(label) <= LONGEST_LABEL else []
    if len(parts) < 2:
        return ()
    meanings = list(dict.fromkeys(meaning_of(part) for part in parts))
    events = [meaning for meaning in meanings if meaning and meaning in _PAIRED]
    if len(events) < len(meanings) or sum(event in BREATHING_EVENTS for event in events) > 1:
        return ()
    return tuple(sorted(events, key=lambda event: event not in BREATHING_EVENTS))


def hinted_types(label: str) -> tuple[EventType, ...]:
    """Return the counted events that some word of a label points to. APNEA stands for any breathing event."""
    words = " ".join(words_of(label))
    return tuple(kind for kind, hint in _HINTS.items() if hint.search(words))


def type_of(meaning: Meaning | None, duration_s: float) -> EventType | None:
    """Return the type of an event with this meaning and length, or None if the meaning is no event."""
    if meaning is Mark.PERIODIC_MOVEMENT:
        return EventType.PLMS if duration_s >= _SHORTEST_SERIES_S else EventType.LIMB_MOVEMENT
    return meaning if isinstance(meaning, EventType) else None


def standard_text(meaning: Meaning) -> str:
    """Return the label that EDF+ has for a meaning."""
    return STAGE_TEXTS[meaning] if isinstance(meaning, Stage) else meaning


def is_stage(meaning: Meaning | None) -> bool:
    return isinstance(meaning, Stage) or meaning is Mark.NOT_SCORED


@lru_cache(maxsize=4096)
def says_more(label: str) -> bool:
    """Whether an understood label tells more than its type does, such as an arousal's cause or a leg's side."""
    concepts, meaning = _concepts(label), meaning_of(label)
    if "".join(words_of(label)) in _WHOLE_LABELS:
        return False
    if _WITH.search(label) or paired_types(label):
        return True
    if meaning in _LIMB_MEANINGS:
        return bool(concepts & (_SIDES | _DETAILS))
    if meaning is EventType.BAD_SIGNAL:
        return len(words_of(label)) > 1
    return bool(concepts & _DETAILS) or (meaning is EventType.AROUSAL and len(concepts) > 1)


def _stage(words: list[str], among_stages: bool) -> Meaning | None:
    name = "".join(word for word in words if not _STAGE_WORD.fullmatch(word))
    announced = any(map(_STAGE_WORD.fullmatch, words))
    if glued := re.fullmatch(r"(?:sleep)?(?:stage|stadium)(.+)", name):
        name, announced = glued[1], True
    if announced and name in _AFTER_STAGE_WORD:
        return _AFTER_STAGE_WORD[name]
    return _STAGES.get(name) or (_AMONG_STAGES.get(name) if announced or among_stages else None)


def _concepts(label: str) -> frozenset[str]:
    """Return the concepts that a label names, with "unknown" for any word that names none."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|\d\d)", " ", label)  # ObstructiveApnea, hypopnea30
    words = (
        " ".join(words_of(spaced)).replace("micro eveil", "microeveil").replace("micro reveil", "microeveil").split()
    )
    matches = (_CONCEPT.fullmatch(word) for word in words)
    return frozenset(str(match.lastgroup).removeprefix("is_") if match else "unknown" for match in matches) - {""}


def _event(concepts: frozenset[str]) -> Meaning | None:
    if "unknown" in concepts:
        return None
    if "arousal" in concepts:
        return None if concepts & _NOT_CAUSES else EventType.AROUSAL
    if (limb := _MEANINGS.get(concepts - _SIDES - _DETAILS)) in _LIMB_MEANINGS:
        return limb
    meaning = _MEANINGS.get(concepts - _DETAILS)
    # "Left chin" is no position.
    return None if meaning in POSITIONS and concepts & _DETAILS else meaning
