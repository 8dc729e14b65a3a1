from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from core.accounts.pages import administrator_page
from core.projects.pages import SignedInRequest
from hardwon.onboarding.examples import try_examples


@administrator_page
@require_POST
def examples(request: SignedInRequest) -> HttpResponse:
    project = try_examples(administrator=request.user)
    messages.info(
        request,
        "Open a proposal to review what was learned from an example conversation. "
        f"What you approve is written to the scratch folder {project.folder}.",
    )
    return redirect(project)
