"""Erasing records from saved questions and digests. A digest holds ids and figures, and no record's text."""

from assistant.digests.models import Digest, Recipient, SavedQuestion
from assistant.register.models import Version


def forget(name: str, references: set[str], is_whole_list: bool) -> None:
    """Of records that are about to be erased from the list of this name."""
    versions = Version.objects.filter(list=name).values_list("record", "reference")
    erased = {str(pk) for pk, reference in versions.iterator() if reference in references}

    def without_them(ids: list[str]) -> list[str]:
        return [each for each in ids if each not in erased]

    for question in SavedQuestion.objects.iterator():
        if name not in question.columns:
            continue
        if is_whole_list or not erased.isdisjoint(question.records.get(name, {}).values()):
            SavedQuestion.objects.filter(pk=question.pk).update(queries=[], paces=[], records={})
        for recipient in Recipient.objects.filter(schedule__question=question).iterator():
            recipient.seen = [without_them(ids) for ids in recipient.seen]
            recipient.told = [without_them(ids) for ids in recipient.told]
            recipient.save(update_fields=["seen", "told"])
        for digest in Digest.objects.filter(recipient__schedule__question=question).iterator():
            digest.new, digest.gone = without_them(digest.new), without_them(digest.gone)
            digest.headline = ""  # A figure, such as a highest loss, may be one record's.
            digest.save(update_fields=["new", "gone", "headline"])
