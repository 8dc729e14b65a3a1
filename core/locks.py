from django.contrib.contenttypes.models import ContentType
from django.db.models import Model


def lock_table(model: type[Model]) -> None:
    """Make other callers wait until this transaction ends, for a rule that spans rows.

    There may be no row to lock yet, so the one that describes the table stands in.
    """
    ContentType.objects.select_for_update().get_or_create(
        app_label=model._meta.app_label, model=model._meta.model_name
    )
