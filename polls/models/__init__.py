import pkgutil
from importlib import import_module

from polls.models.poll import Access, Answer, Option, Picture, Poll, Question, Visibility

for module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")

__all__ = ["Access", "Answer", "Option", "Picture", "Poll", "Question", "Visibility"]
