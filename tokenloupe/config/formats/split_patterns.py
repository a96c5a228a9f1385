"""The patterns that split text before byte-level BPE, for the formats that hold only their name or nothing."""

from dataclasses import dataclass

_CONTRACTION = r"(?:'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD])"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_SIGNS = r" ?[^\s\p{L}\p{N}]+"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
# llama.cpp's regex engine knows the case of ASCII letters only.
_ASCII_CASES = r"[\p{L}\p{M}&&[^a-z]]", r"[\p{L}\p{M}&&[^A-Z]]"


def _words(digits: str, letters: str = r"\p{L}+", signs: str = _SIGNS + r"[\r\n]*", spaces: str = _SPACES) -> str:
    """GPT-4's pattern, which many models vary."""
    return "|".join((_CONTRACTION, _LEAD + letters, digits, signs, spaces))


def _cased_words(
    digits: str, cases: tuple[str, str] = (_UPPER, _LOWER), ending: str = _CONTRACTION + "?", trail: str = r"[\r\n/]*"
) -> str:
    """GPT-4o's pattern, which also splits where the case changes."""
    upper, lower = cases
    words = (f"{_LEAD}{upper}*{lower}+{ending}", f"{_LEAD}{upper}+{lower}*{ending}")
    return "|".join((*words, digits, _SIGNS + trail, _SPACES))


_DIGIT, _DIGITS, _THREE_DIGITS = r"\p{N}", r"\p{N}+", r"\p{N}{1,3}"
_GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
_KIMI = r"\p{Han}+|" + _cased_words(
    _THREE_DIGITS, (_UPPER[:-1] + r"&&[^\p{Han}]]", _LOWER[:-1] + r"&&[^\p{Han}]]"), trail=r"[\r\n]*"
)

# For files of ranks, in tiktoken's dialect.
SPLIT_PATTERNS = {
    "gpt2": _GPT2,
    "cl100k_base": _words(_THREE_DIGITS, spaces=r"\s+$|\s*[\r\n]|\s+(?!\S)|\s"),
    "o200k_base": _cased_words(_THREE_DIGITS),
    "llama3": _words(_THREE_DIGITS),
    "qwen2": _words(_DIGIT),
    "tekken": _cased_words(_DIGIT, ending=""),
    "kimi-k2": _KIMI,
}


@dataclass(frozen=True)
class PreTokenizer:
    """One of llama.cpp's. Each pattern splits the pieces that those before it left."""

    patterns: tuple[str, ...]
    ignore_merges: bool = False
    adds_start: bool = False
    """Unless the file says otherwise."""
    byte_level: bool = True


_HAN_AND_KANA = r"[\x{4E00}-\x{9FA5}\x{3040}-\x{30FF}]+"
_DEEPSEEK_SCRIPTS = r"[\x{0800}-\x{9FA5}\x{AC00}-\x{D7FF}]+"
_DEEPSEEK_WORDS = r"[!-/:-@\[-`{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+"
_DEEPSEEK_V3 = _DEEPSEEK_WORDS + r"[\r\n]*|" + _SPACES
_CASED_LETTERS = (
    r"\s?[\p{Lu}\p{Ll}\p{Lt}"
    r"&&[^\x{560}-\x{588}\x{10C6}-\x{10FF}\x{2D00}-\x{2D2F}\x{A790}-\x{AB6F}\x{1D400}-\x{1DFFF}]]+"
)
_ASIAN_SCRIPTS = (
    r"[\x{0E40}-\x{0EFF}\x{1000}-\x{109F}\x{1100}-\x{11FF}\x{1780}-\x{17FF}\x{2F00}-\x{2FDF}\x{3040}-\x{30FF}"
    r"\x{3400}-\x{4DBF}\x{4E00}-\x{FAFF}\x{FF65}-\x{FF9F}]+"
)
_THOUSANDS = r"\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))"
# llama.cpp cuts after each group of digits, but not before the first.
_UP_TO_THOUSANDS = rf"\P{{N}}++(?:{_THOUSANDS})?|{_THOUSANDS}"
_BLOOM = r" ?[^(\s|.,!?…。，、।۔،)]+"
_HALVING_SPACES = "".join(rf"\s{{{2**power}}}(?!\S)|" for power in range(9, 1, -1))

_FAMILIES = {
    "default": PreTokenizer((r"[\p{P}$+<=>^~|]+", _GPT2, _DIGITS, "[0-9]{3}")),
    "gpt-2 phi-2 mpt olmo jais trillion granite-docling gigachat a.x-4.0 mellum modern-bert exaone4 roberta-bpe"
    " jina-es jina-de jina-v1-en jina-v2-es jina-v2-de jina-v2-code": PreTokenizer((_GPT2,)),
    "starcoder refact command-r smollm codeshell exaone minerva-7b mellum2": PreTokenizer((_DIGIT, _GPT2)),
    "falcon": PreTokenizer((r"[\p{P}$+<=>^~|`]+", _GPT2, "[0-9]{3}")),
    "llama3 llama-v3 llama-bpe falcon3 falcon-h1 midm-2.0 lfm2 jina-v5-nano": PreTokenizer(
        (_words(_THREE_DIGITS),), ignore_merges=True, adds_start=True
    ),
    "dbrx smaug-bpe chatglm-bpe": PreTokenizer((_words(_THREE_DIGITS),)),
    "glm4 glm5": PreTokenizer((_words(_THREE_DIGITS),), ignore_merges=True),
    "minicpm5": PreTokenizer((_THREE_DIGITS, _words(_DIGITS)), ignore_merges=True),
    "k2-horizon": PreTokenizer((_words(_THREE_DIGITS, r"[\p{L}\p{M}\x{200C}\x{200D}]+"),)),
    "laguna": PreTokenizer((r"\n+", _words(_DIGIT))),
    "ufakzeka": PreTokenizer((_words(_DIGIT).removeprefix(_CONTRACTION + "|"),)),
    "qwen2 deepseek-r1-qwen kormo f2llmv2 domyn-edge megrez stablelm2 hunyuan solar-open grok-2": PreTokenizer(
        (_words(_DIGIT),)
    ),
    "qwen35": PreTokenizer((_words(_DIGIT, r"[\p{L}\p{M}]+", r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*"),)),
    "bailingmoe bailingmoe2 llada-moe": PreTokenizer((_words(_DIGIT, spaces=r"\s*[\r\n]|\s+(?!\S)|\s+"),)),
    "seed-coder": PreTokenizer((_words(_DIGIT, signs=_SIGNS),)),
    "jais-2": PreTokenizer((_words(_THREE_DIGITS, spaces=rf"\s*[\r\n]+|{_HALVING_SPACES}\s{{1,2}}(?!\S)|\s"),)),
    "exaone-moe": PreTokenizer(
        (_words(_DIGIT, r"(?:\p{L}\p{M}*(?: \p{L}\p{M}*)*)+", _SIGNS + r"[\r\n/]?", r"\s*[\r\n]|\s+(?!\S)|\s+"),)
    ),
    "gpt-4o llama4 kanana2 talkie minimax-m2": PreTokenizer((_cased_words(_THREE_DIGITS, _ASCII_CASES),)),
    "inkling2 granite-embed-multi-97m": PreTokenizer((_cased_words(_THREE_DIGITS, _ASCII_CASES),), ignore_merges=True),
    "tekken-num3": PreTokenizer((_cased_words(_THOUSANDS, _ASCII_CASES, ""),), ignore_merges=True, adds_start=True),
    "tekken pixtral": PreTokenizer((_cased_words(_DIGIT, _ASCII_CASES, ""),), ignore_merges=True, adds_start=True),
    "afmoe": PreTokenizer((_UP_TO_THOUSANDS, _ASIAN_SCRIPTS, _DEEPSEEK_V3)),
    "tiny_aya cohere2moe": PreTokenizer((_UP_TO_THOUSANDS, _cased_words(_THREE_DIGITS))),
    "kimi-k2": PreTokenizer((_KIMI,)),
    "deepseek-coder": PreTokenizer((r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", _DEEPSEEK_SCRIPTS, _DIGIT)),
    "deepseek-llm": PreTokenizer(
        (r"[\r\n]", _CASED_LETTERS, r"\s?[!-/:-~！-／：-～‘-‟\x{3000}-。]+", r"\s+\z", _DEEPSEEK_SCRIPTS, _DIGITS)
    ),
    "deepseek-v3 hunyuan-dense joyai-llm hy_v4": PreTokenizer((_THREE_DIGITS, _HAN_AND_KANA, _DEEPSEEK_V3)),
    "spark2_5": PreTokenizer((_THREE_DIGITS, _HAN_AND_KANA, _DEEPSEEK_WORDS + r"|[\r\n]|\s+(?!\S)|\s+", _DIGIT)),
    "zonos3": PreTokenizer((r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]{2,}[\r\n/]*| +(?!\S)",)),
    "youtu": PreTokenizer(
        ("[가-힣ㄱ-ㆎ]+|[！…“”‘’—：；，、-〿︰-﹏]+|[ㄅ-ㄯ]+|" + _HAN_AND_KANA, _cased_words(_DIGIT)), ignore_merges=True
    ),
    "bloom poro-chat gpt3-finnish": PreTokenizer((_BLOOM,)),
    "viking": PreTokenizer((_BLOOM, _DIGIT)),
    "superbpe": PreTokenizer((_DIGITS, _THOUSANDS.replace(_DIGIT, "[0-9]"))),
    "chameleon": PreTokenizer(
        ("<sentinel:[0-9]+>", "IMGIMG[A-I]{1,4}Z", r"[\t\n]| {4}| {2}", _DIGIT, r"[\p{P}!-/:-@\[-`{-~]", _GPT2),
        adds_start=True,
    ),
    "gemma4 granite-embed-multi-311m": PreTokenizer((r"\n+",), adds_start=True, byte_level=False),
    "sarvam-moe domyn-small": PreTokenizer((r"\n+",), byte_level=False),
}
# By the value of `tokenizer.ggml.pre`.
PRE_TOKENIZERS = {name: family for names, family in _FAMILIES.items() for name in names.split()}
