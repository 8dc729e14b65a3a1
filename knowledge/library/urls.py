from django.urls import path

from knowledge.library.views.doc import doc_page
from knowledge.library.views.index import all_tags, index
from knowledge.library.views.settings import library_settings

app_name = "library"
urlpatterns = [
    path("library/", index, name="index"),
    path("library/tags/", all_tags, name="tags"),
    path("library/<path:path>", doc_page, name="doc"),
    path("settings/library/", library_settings, name="settings"),
]
