"""What a tokenizer does that its tokenizer.json cannot say."""

from dataclasses import dataclass

_CLEANED_UP = (" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're")


@dataclass(frozen=True)
class Runtime:
    exact_scores: bool = False
    """Whether Unigram scores count as written. The library's JSON reader moves some by a last digit."""
    encode_special_tokens: bool = False
    """Whether a special token's string in the text is treated as ordinary text."""
    clean_up_spaces: bool = False
    """Whether decoding removes the space before punctuation and English contractions, as transformers can."""
    word_end: str = ""
    """A suffix that decoding turns into a space after the decoder has run."""

    def after_decoding(self, text: str) -> str:
        if self.word_end:
            text = text.replace(self.word_end, " ").strip()
        for spaced in _CLEANED_UP if self.clean_up_spaces else ():
            text = text.replace(spaced, spaced.strip())
        return text


AS_WRITTEN = Runtime()
