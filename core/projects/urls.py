from django.urls import include, path

from core.projects.views import deletion, members, projects, tokens

settings_pages = [
    path("", projects.general_settings, name="settings"),
    path("delete/", deletion.confirm_deletion, name="delete"),
    path("members/", members.member_list, name="members"),
    path("members/<int:pk>/level/", members.change_level, name="change-level"),
    path("members/<int:pk>/remove/", members.remove_member, name="remove-member"),
    path("tokens/", tokens.token_list, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke_token, name="revoke-token"),
]

app_name = "projects"
urlpatterns = [
    path("", projects.project_list, name="list"),
    path("projects/new/", projects.new_project, name="new"),
    path("p/<slug:slug>/settings/", include(settings_pages)),
]
