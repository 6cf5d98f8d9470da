import simplemma

from fsrl_plugins.annotations import Sentence


def lemmas_of(sentence: Sentence, language: str) -> list[str]:
    """The sentence's own lemmas, or simplemma's. In a language that it lacks, the words."""
    if sentence.syntax.lemmas is not None:
        return list(sentence.syntax.lemmas)
    words = [word.lower() for word in sentence.tokens]
    try:
        return [simplemma.lemmatize(word, lang=language) for word in words]
    except ValueError:
        return words
