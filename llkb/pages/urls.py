from django.urls import path

from llkb.pages.views import entries, exports, steps, upkeep

app_name = "llkb"

urlpatterns = [
    path("", entries.index, name="index"),
    path("lessons/", entries.entry_list, {"kind": "lesson"}, name="lessons"),
    path("lessons/<int:pk>/", entries.detail, {"kind": "lesson"}, name="lesson"),
    path("lessons/<int:pk>/edit/", entries.edit, {"kind": "lesson"}),
    path("components/", entries.entry_list, {"kind": "component"}, name="components"),
    path("components/<int:pk>/", entries.detail, {"kind": "component"}, name="component"),
    path("components/<int:pk>/edit/", entries.edit, {"kind": "component"}),
    path("entries/<int:pk>/archive/", entries.archive, name="archive"),
    path("find/<slug:kind>/", entries.find, name="find"),
    path("health/", upkeep.health, name="health"),
    path("health/card/", upkeep.card, name="card"),
    path("health/prune/", upkeep.prune, name="prune"),
    path("conflicts/", steps.conflicts, name="conflicts"),
    path("resolve/", steps.resolve_step, name="resolve"),
    path("export/", exports.preview, name="export"),
    path("export/propose/", exports.propose, name="propose"),
    path("export/files/<str:name>", exports.download, name="download"),
]
