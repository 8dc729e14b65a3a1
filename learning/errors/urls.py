from django.urls import path

from learning.errors import views

app_name = "errors"
urlpatterns = [
    path("errors/", views.error_list, name="list"),
    path("errors/<int:pk>/", views.error_detail, name="detail"),
]
