"""Locate the parts of a DOCX or XLSX package by their relationships (ECMA-376 part 2): part names are not fixed."""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

lazy from lexloom.formats.files.xml_stream import Element, stream_elements


class Relationship(NamedTuple):
    id: str
    type: str
    """The last segment of the type's URI, which transitional and strict files share: `officeDocument`, `styles`."""
    part_name: str


def iter_part_elements(archive: zipfile.ZipFile, part_name: str | None, *names: str) -> Iterator[Element]:
    """Stream the elements with these local names. A missing part has none."""
    if part_name:
        with archive.open(part_name) as stream:
            yield from stream_elements(stream, part_name, *names)


def list_relationships(archive: zipfile.ZipFile, source_part: str = "") -> list[Relationship]:
    """Those of `source_part`, or of the package, whose targets exist. Part names ignore letter case."""
    members = {name.lower(): name for name in archive.namelist()}
    directory, base_name = posixpath.split(source_part)
    relationships_part = members.get(posixpath.join(directory, "_rels", f"{base_name}.rels").lower())
    relationships = []
    for element in iter_part_elements(archive, relationships_part, "Relationship"):
        target = posixpath.normpath(posixpath.join(directory, unquote(element.get("Target", "")))).lstrip("/")
        if part_name := members.get(target.lower()):
            relationships.append(Relationship(element.get("Id", ""), element.get("Type", "").split("/")[-1], part_name))
    return relationships


def find_related_part(archive: zipfile.ZipFile, relationship_type: str, source_part: str = "") -> str | None:
    relationships = list_relationships(archive, source_part)
    return next((relation.part_name for relation in relationships if relation.type == relationship_type), None)


def find_word_document_part(archive: zipfile.ZipFile) -> str | None:
    """Word Online writes `word/document2.xml`. None if the package is not a Word document."""
    if "word/document.xml" in archive.namelist() and "_rels/.rels" not in archive.namelist():
        return "word/document.xml"
    part_name = find_related_part(archive, "officeDocument")
    return part_name if part_name and part_name.lower().startswith(("word/", "document")) else None


def get_attribute(element: Element | None, name: str, default: str = "") -> str:
    """By local name: transitional and strict files use different namespaces."""
    attributes = () if element is None else element.items()
    return next((str(value) for key, value in attributes if str(key).rpartition("}")[2] == name), default)
