from typing import Any

from rest_framework import serializers

from learning.learnings.models import Learning


class DocSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    title = serializers.CharField()
    url = serializers.URLField()


class LessonSerializer(serializers.Serializer[Learning]):
    """A learning as it is quoted in the answer to an error, an action or a call for advice."""

    id = serializers.IntegerField()
    name = serializers.CharField(help_text="Quoting it in an action cites the learning.")
    title = serializers.CharField()
    root_cause = serializers.CharField()
    prevention = serializers.ListField(child=serializers.CharField(), source="advice")
    docs = DocSerializer(many=True, default=list)
