from storages.backends.s3 import S3Storage
from storages.utils import clean_name


class Storage(S3Storage):
    def delete(self, name: str) -> None:
        """A bucket with versioning only hides a deleted file, so its versions are deleted too."""
        key = self._normalize_name(clean_name(name))
        if self.bucket.Object(key).delete().get("DeleteMarker"):
            for version in self.bucket.object_versions.filter(Prefix=key):
                if version.object_key == key:
                    version.delete()
