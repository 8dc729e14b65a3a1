from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.jobs.metering import configured_engine
from core.jobs.models import Job
from core.limits import MAX_HINT_LENGTH
from core.projects.models import Access
from core.projects.pages import ProjectRequest, project_page
from hardwon.impact.votes import vote
from knowledge.capture.forms import CaptureForm
from knowledge.library.links import doc_url
from learning.solutions.evidence import evidence_text


class VoteForm(forms.Form):
    path = forms.CharField(strip=False)
    helped = forms.ChoiceField(choices=[("yes", "Yes"), ("no", "No")])


@require_POST
@project_page(Access.CONTRIBUTOR)
def cast_vote(request: ProjectRequest) -> HttpResponse:
    form = VoteForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), content_type="text/plain")
    path = form.cleaned_data["path"]
    try:
        vote(request.actor, path=path, helped=form.cleaned_data["helped"] == "yes")
    except ValidationError:
        messages.error(request, "The vote was not counted: that doc is not in the library now.")
        return redirect("library:index", request.actor.project.slug)
    return redirect(doc_url(request.actor.project, path, "doc-impact"))


@require_safe
@project_page(Access.CONTRIBUTOR)
def capture_gap(request: ProjectRequest, pk: int) -> HttpResponse:
    """The capture form, begun with a learning's evidence."""
    learning = get_object_or_404(request.actor.project.learnings, pk=pk)
    hint = " ".join((learning.error_line or learning.title).split())[:MAX_HINT_LENGTH]
    context = {
        "form": CaptureForm(initial={"text": evidence_text(learning), "hint": hint}),
        "learning": learning,
        "engine": configured_engine(request.actor.project),
        "offline": Job.OFFLINE,
    }
    return render(request, "impact/capture.html", context)
