"""XML that is read an element at a time, within the limits."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from kbuilder.errors import KBuilderError
from kbuilder.sources import limits
from kbuilder.sources.opening import RecordBytes


def ended_elements(stream: RecordBytes, name: str) -> Iterator[tuple[Element, list[Element]]]:
    """Each element once it is whole, with those that it is in. Remove what is done with."""
    ancestors: list[Element] = []
    try:
        for event, element in iterparse(stream, ("start", "end")):
            if event == "end":
                yield ancestors.pop(), ancestors
            elif len(ancestors) < limits.NESTING:
                ancestors.append(element)
            else:
                raise limits.nested_too_deeply(name)
    except DefusedXmlException:
        raise limits.declares_entities(name) from None
    except (ParseError, LookupError, ValueError) as error:  # the last two: a declared encoding
        if isinstance(error, UnicodeError):
            raise
        raise KBuilderError(f"{name} is not well-formed XML ({error}). Fetch it again.") from None


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
