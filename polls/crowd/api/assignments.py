"""A crowd worker's calls: the comprehension check, tasks, and the completion code."""

from django.conf import settings
from django.urls import path, reverse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import PublicView, StrictSerializer, endpoint, valid_data
from accounts.authentication import credential_in
from polls.core.access import linked_poll
from polls.crowd import assignments, judgments, workers
from polls.crowd.api.media import ShownMediaSerializer
from polls.crowd.display import display_of
from polls.crowd.job import completion_of
from polls.crowd.setup import MARKDOWN, MAX_LINE, OFF, OPTIONAL, PLAIN, REQUIRED
from polls.crowd.verdicts import Style, style_of
from polls.models import Option, Question
from polls.models.crowd import Assignment, Worker
from polls.models.media import MediaKind
from polls.web.api.serializers import TurnSerializer
from tallying.engine.document import Json

WORKER: list = [{"voter": []}]


class ShownItemSerializer(serializers.Serializer):
    key = serializers.CharField(help_text="For this task alone. It reveals neither the item nor whether it is gold.")
    label = serializers.CharField()  # type: ignore[assignment]
    description = serializers.CharField()
    image = serializers.CharField(allow_null=True, help_text="The picture's address.")
    messages = TurnSerializer(many=True, help_text="If it is a conversation, whose transcript is the description.")
    media = ShownMediaSerializer(allow_null=True)
    empty = serializers.BooleanField(help_text="An empty answer, to be shown as one.")


class AssignmentSerializer(serializers.Serializer):
    id = serializers.CharField(help_text="The ballot carries it as `assignment`.")
    prompt = serializers.CharField()
    prompt_messages = TurnSerializer(many=True)
    prompt_media = ShownMediaSerializer(allow_null=True)
    text_format = serializers.ChoiceField([PLAIN, MARKDOWN], help_text="Markdown comes as written: draw it with care.")
    options = ShownItemSerializer(many=True, help_text="In the order to show them.")
    style = serializers.ChoiceField(list(map(str, Style)), help_text="A task of two items is a `pair`.")  # type: ignore[assignment]
    criteria = serializers.ListField(child=serializers.CharField(), help_text="The ballot has an answer for each.")
    reasons = serializers.ChoiceField([OFF, OPTIONAL, REQUIRED], help_text="Whether the ballot carries a `reason`.")
    allow_ties = serializers.BooleanField()
    expires_at = serializers.DateTimeField(help_text="After this the task may go to someone else.")
    answered = serializers.IntegerField(help_text="How many tasks this worker has answered.")
    tasks_per_worker = serializers.IntegerField()


class CheckAnswerSerializer(StrictSerializer):
    answer = serializers.CharField(max_length=MAX_LINE, help_text="One of the check's choices.")


class CheckOutcomeSerializer(serializers.Serializer):
    passed = serializers.BooleanField()
    tries_left = serializers.IntegerField()


class CompletionSerializer(serializers.Serializer):
    completion_code = serializers.CharField()
    return_url = serializers.CharField(allow_null=True)


class WorkerView(PublicView):
    max_body_bytes = 1 << 16

    def worker(self, poll_id: str) -> Worker:
        return workers.worker_with(linked_poll(poll_id), credential_in(self.request, "Voter"))


class Check(WorkerView):
    @endpoint({200: CheckOutcomeSerializer}, errors=(401, 404), request=CheckAnswerSerializer, auth=WORKER)
    def post(self, request: Request, poll_id: str) -> Response:
        """Answers the comprehension check. There are two tries."""
        worker = self.worker(poll_id)
        workers.take_check(worker, valid_data(CheckAnswerSerializer, request)["answer"])
        return Response({"passed": worker.briefed, "tries_left": workers.tries_left(worker)})


class Assignments(WorkerView):
    @endpoint({201: AssignmentSerializer, 204: None}, errors=(401, 403, 404, 409), request=None, auth=WORKER)
    def post(self, request: Request, poll_id: str) -> Response:
        """Leases a new task. 204 when there is no more for this worker; 409 `paused` when there may be later."""
        worker = self.worker(poll_id)
        assignment = assignments.hand_out(worker)
        return Response(_task(worker, assignment), 201) if assignment else Response(status=204)


class Skip(WorkerView):
    @endpoint({204: None}, errors=(401, 404, 409), request=None, auth=WORKER)
    def post(self, request: Request, poll_id: str, assignment_id: str) -> Response:
        """Gives a task back. This worker does not get it again."""
        assignments.skip(self.worker(poll_id), assignment_id)
        return Response(status=204)


class Undo(WorkerView):
    @endpoint({200: AssignmentSerializer}, errors=(401, 404, 409), request=None, auth=WORKER)
    def post(self, request: Request, poll_id: str, assignment_id: str) -> Response:
        """Takes an answer out of the count, and gives its task again."""
        worker = self.worker(poll_id)
        return Response(_task(worker, judgments.undo(worker, assignment_id)))


class Finish(WorkerView):
    @endpoint({200: CompletionSerializer}, errors=(401, 403, 404, 409), request=None, auth=WORKER)
    def post(self, request: Request, poll_id: str) -> Response:
        """The completion code, once no task is left for this worker, or during a pause if they have answered any."""
        worker = self.worker(poll_id)
        assignments.finish(worker)
        return Response(completion_of(worker.job))


def _task(worker: Worker, assignment: Assignment) -> Json:
    poll = worker.job.poll
    display = display_of(poll, assignment)
    return {
        "id": assignment.pk,
        "prompt": display.prompt or poll.title,
        "prompt_messages": display.question.messages,
        "prompt_media": _media_of(display.question),
        "text_format": poll.setup["text_format"],
        "options": list(map(_item, display.options)),
        "style": style_of(poll, display),
        "criteria": poll.setup["criteria"],
        "reasons": poll.setup["reasons"],
        "allow_ties": display.question.allow_ties,
        "expires_at": assignments.expiry_of(assignment, poll),
        "answered": assignments.answers_of(worker).paid,
        "tasks_per_worker": poll.setup["tasks_per_worker"],
    }


def _item(option: Option) -> Json:
    image = option.image_id and settings.RANKWELL_URL + reverse("picture", args=[option.image_id])
    if option.media and option.media.kind == MediaKind.PICTURE and option.media.pages:
        image = settings.RANKWELL_URL + option.media.page_list[0].preview
    fields = {name: getattr(option, name) for name in ("key", "label", "description", "messages", "empty")}
    return fields | {"image": image, "media": _media_of(option)}


def _media_of(shown: Option | Question) -> Json | None:
    return ShownMediaSerializer(shown.media).data if shown.media else None


urlpatterns = [
    path("polls/<slug:poll_id>/check/", Check.as_view(), name="check"),
    path("polls/<slug:poll_id>/assignments/", Assignments.as_view(), name="assignments"),
    path("polls/<slug:poll_id>/assignments/<slug:assignment_id>/skip/", Skip.as_view(), name="skip"),
    path("polls/<slug:poll_id>/assignments/<slug:assignment_id>/undo/", Undo.as_view(), name="undo"),
    path("polls/<slug:poll_id>/finish/", Finish.as_view(), name="finish"),
]
