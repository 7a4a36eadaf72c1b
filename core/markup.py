"""XML from users' files."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from core.errors import InputError


def parse_xml(data: bytes) -> Element:
    try:
        return fromstring(data.lstrip())
    except DefusedXmlException:
        raise InputError("The XML defines entities, which Earleaf does not read.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"The XML cannot be read: {error}.") from error
