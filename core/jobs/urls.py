from django.urls import path

from core.jobs import views

app_name = "jobs"
urlpatterns = [
    path("jobs/<int:pk>/", views.detail, name="detail"),
    path("jobs/<int:pk>/retry/", views.retry, name="retry"),
]
