"""The organiser's own texts in other languages. They change what voters read, and never what is stored or counted."""

from collections import Counter
from collections.abc import Mapping

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from accounts.refusals import Invalid
from polls.core.kinds import kind_of
from polls.core.languages import languages
from polls.models import Poll
from polls.models.poll import MAX_LABEL, MAX_OWN_WORDS, MAX_TEXT, MAX_TITLE
from polls.models.translation import Translation
from tallying.box.rows import select
from tallying.engine.document import Json
from tallying.engine.names import fold, tidy
from wording.values import excerpt

Translations = Mapping[str, Mapping[str, str]]  # by language, then by the text as the poll has it


def shown(text: str, poll: Poll | None) -> str:
    """In the reader's language, if there is a translation."""
    if poll is None or not text:
        return text
    if own := in_readers_language(poll).get(text):
        return own
    return _(text) if text in kind_of(poll).standard_labels else text


def shown_document(document: Json, poll: Poll) -> Json:
    """A result document with its titles and labels in the reader's language, for the presenter alone."""
    if not in_readers_language(poll) and not kind_of(poll).standard_labels:
        return document
    questions = []
    for question in document["questions"]:
        labels = {key: key for key in question["options"]}
        labels = {key: shown(label, poll) for key, label in (labels | (question.get("labels") or {})).items()}
        questions.append(question | {"title": shown(question["title"], poll), "labels": labels})
    return document | {"questions": questions}


def shown_record(summary: Json, poll: Poll) -> Json:
    return summary | {"result": shown_document(summary["result"], poll)}


def texts_of(poll: Poll) -> dict[str, int]:
    """What can be translated, in the ballot's order, with the most characters that each translation may have."""
    texts = [(poll.title, MAX_TITLE), (poll.description, MAX_TEXT)]
    # What workers judge has to stay as it is.
    for question in () if kind_of(poll).shows_content else poll.questions.prefetch_related("options"):
        texts += [(question.title, MAX_TITLE), (question.description, MAX_TEXT)]
        for option in question.options.all():
            texts += [(option.label, MAX_LABEL), (option.description, MAX_TEXT)]
    texts += [(poll.invitation_text, MAX_OWN_WORDS), (poll.reminder_text, MAX_OWN_WORDS)]
    most: dict[str, int] = {}
    for text, length in texts:
        most[text] = min(length, most.get(text, length))
    return {text: length for text, length in most.items() if text}


def translations_of(poll: Poll) -> dict[str, dict[str, str]]:
    return dict(poll.translations.values_list("language", "texts"))


def save_translations(poll: Poll, given: Translations) -> None:
    """Replaces them all. One whose text has been reworded may stay, unused, so that a small edit loses nothing."""
    before, most = translations_of(poll), texts_of(poll)
    poll.translations.all().delete()
    for language, texts in given.items():
        had = before.get(language, {})
        if texts != had:
            require_language(language)
        kept = {text: said if had.get(text) == said else _checked(text, said, most) for text, said in texts.items()}
        if kept := {text: said for text, said in kept.items() if said}:
            poll.translations.create(language=language, texts=kept)


def copy_translations(original: Poll, copy: Poll) -> None:
    for language, texts in translations_of(original).items():
        copy.translations.create(language=language, texts=texts)


def check_translations(poll: Poll) -> None:
    """After any change to a draft. In each language, voters must be able to tell the options apart."""
    for language, texts in translations_of(poll).items():
        if language == poll.language:
            raise Invalid("invalid_language", _("The poll is written in “%s”, so remove that translation.") % language)
        for question in () if kind_of(poll).shows_content else poll.questions.prefetch_related("options"):
            labels = {fold(option.label): option.label for option in question.options.all()}.values()
            translated = [texts.get(label, label) for label in labels]
            uses = Counter(map(fold, translated))
            if twice := next((label for label in translated if uses[fold(label)] > 1), None):
                message = _("In “%(language)s”, two options of one question would both read %(label)s.")
                raise Invalid("invalid_translation", message % {"language": language, "label": excerpt(twice)})


def require_language(language: str) -> None:
    if language not in languages():
        message = _("%(given)s is not one of this server’s languages: %(known)s.")
        raise Invalid("invalid_language", message % {"given": excerpt(language), "known": ", ".join(languages())})


def _checked(text: str, translated: str, most: Mapping[str, int]) -> str:
    if text not in most:
        message = _("The poll has no text %s to translate. Give it just as the poll has it.")
        raise Invalid("invalid_translation", message % excerpt(text))
    is_one_line = most[text] <= MAX_LABEL
    translated = tidy(translated) if is_one_line else translated.replace("\r\n", "\n").strip()
    if len(translated) > most[text]:
        message = _("The translation of %(text)s can have at most %(most)d characters.")
        raise Invalid("invalid_translation", message % {"text": excerpt(text), "most": most[text]})
    return translated


def in_readers_language(poll: Poll) -> Mapping[str, str]:
    """Read once for each copy of the poll, and not at all by those who read its own language."""
    language, read = get_language(), vars(poll).setdefault("_translated", {})
    if language != poll.language and language not in read:
        found = select(Translation, "WHERE poll_id = %s AND language = %s", poll.pk, language)
        read[language] = found[0].texts if found else None
    return read.get(language) or {}
