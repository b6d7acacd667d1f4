from polls.models.poll import Access, Answer, Option, Picture, Poll, Question, Visibility

__all__ = ["Access", "Answer", "Option", "Picture", "Poll", "Question", "Visibility"]
