"""Parses XML files safely."""

import zipfile
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.files import reading

Element: TypeAlias = etree._Element
File: TypeAlias = Path | zipfile.Path


def parse(file: File, root_tag: str) -> Element:
    with reading(file) as stream:
        try:
            root = etree.fromstring(stream.read(), etree.XMLParser(resolve_entities="internal"))
        except etree.XMLSyntaxError as error:
            raise InputError(f"malformed XML: {error.msg}", f"{file}:{error.lineno}") from None
    found = etree.QName(root).localname
    if found != root_tag:
        raise InputError(f"expected a <{root_tag}> document, found <{found}>", str(file))
    return root


def attribute(element: Element, name: str, file: File) -> str:
    value: str | None = element.get(name)
    if value is None:
        tag = etree.QName(element).localname
        raise InputError(f"<{tag}> has no {name!r}", f"{file}:{element.sourceline}")
    return value
