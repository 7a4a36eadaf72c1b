"""From a source's class names to Earleaf's."""

from collections.abc import Iterable, Sequence

from core.errors import InputError
from core.wording import plain

IGNORE = "ignore"

# Both papers' abbreviations, and the names in the well-known public sets.
_OTHER_NAMES = {
    "leaf_blight": (
        "nlb",
        "nclb",
        "clb",
        "blight",
        "northern leaf blight",
        "northern corn leaf blight",
    ),
    "gray_leaf_spot": ("gls", "cgls", "grey leaf spot", "cercospora leaf spot gray leaf spot"),
    "rust": ("crl", "common rust", "leaf rust", "rust leaf"),
    "armyworm_larva": ("cawl", "fall armyworm larva", "faw larva"),
    "borer_larva": ("cbl",),
    "borer_moth": ("cb",),
    "healthy": ("negative", "background"),
}


def read_mapping(pairs: Sequence[str]) -> dict[str, str]:
    """From texts such as `spot=gray_leaf_spot`."""
    if odd := next((pair for pair in pairs if "=" not in pair), None):
        raise InputError(f"“{odd}” is not a mapping. Write THEIRS=OURS, such as spot=rust.")
    return {plain(pair.rpartition("=")[0]): pair.rpartition("=")[2] for pair in pairs}


def map_classes(
    names: Iterable[str], allowed: Sequence[str], mapping: dict[str, str]
) -> dict[str, str]:
    """Each name's label, or IGNORE. A name that is not clearly one of ours must be mapped."""
    known = {
        plain(name): str(label)
        for label in (*allowed, IGNORE)
        for name in (label, *_OTHER_NAMES.get(label, ()))
    }
    labels = {}
    for name in dict.fromkeys(names):
        ours = plain(mapping.get(plain(name), name))
        labels[name] = known.get(ours.removeprefix("corn").removeprefix("maize"), "")
    if unknown := [f"“{mapping.get(plain(n), n)}”" for n, label in labels.items() if not label]:
        raise InputError(
            f"Earleaf has no class {', '.join(unknown[:20])}. Give --map THEIRS=OURS for each, "
            f"where OURS is one of: {', '.join((*allowed, IGNORE))}."
        )
    return labels
