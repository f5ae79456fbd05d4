from unfold.sites import UnfoldAdminSite  # type: ignore[import-untyped]

site = UnfoldAdminSite()
