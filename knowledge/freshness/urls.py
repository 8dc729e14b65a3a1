from django.urls import path

from knowledge.freshness import views

app_name = "freshness"
urlpatterns = [path("checks/", views.check_now, name="check")]
