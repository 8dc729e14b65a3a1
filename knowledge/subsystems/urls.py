from django.urls import path

from knowledge.subsystems import views

app_name = "subsystems"
urlpatterns = [
    path("knowledge/", views.file_list, name="list"),
    path("knowledge/<str:name>/", views.file_page, name="detail"),
    path("knowledge/<str:name>/rename/", views.rename, name="rename"),
]
