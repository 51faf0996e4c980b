"""What a `Graph` takes from its index, wherever its facts are."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from indices.encoder import Encoder
    from indices.index import Index
    from indices.names import Names
    from indices.profile import Profile
    from indices.rdf.view import RdfView
    from indices.relations import Relations
    from indices.terms import Terms


class IndexedGraph:
    def __init__(self, index: Index) -> None:
        self.index = index

    @property
    def terms(self) -> Terms:
        return self.index.terms

    @property
    def relations(self) -> Relations:
        return self.index.relations

    @property
    def names(self) -> Names:
        return self.index.names

    @property
    def profile(self) -> Profile:
        return self.index.profile

    @property
    def encoder(self) -> Encoder:
        return self.index.encoder

    @property
    def timezone(self) -> str:
        return self.index.timezone

    @property
    def rdf(self) -> RdfView:
        return self.index.rdf
