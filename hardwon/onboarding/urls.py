from django.urls import path

from hardwon.onboarding import views

app_name = "onboarding"
urlpatterns = [path("examples/", views.examples, name="examples")]
