"""The embedded PostgreSQL: a private cluster in the data folder, reached by socket only."""

from memoryhub.postgres.cluster import Cluster

__all__ = ["Cluster"]
