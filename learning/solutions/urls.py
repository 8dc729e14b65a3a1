from django.urls import path

from learning.solutions import views

app_name = "solutions"
urlpatterns = [path("learnings/<int:pk>/docs/", views.link_doc, name="link")]
