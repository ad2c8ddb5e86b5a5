"""What a project's predictions depend on, besides the project."""

import engine
from engine.chemistry import molecules
from engine.project.project import Project

WITH_RDKIT = " with RDKit "


def program_version(project: Project) -> str:
    """With RDKit's where molecules are modelled, since its descriptors change between versions."""
    if any(column.form == "molecule" for column in project.features):
        return f"{engine.__version__}{WITH_RDKIT}{molecules.version()}"
    return engine.__version__


def about_rdkit(name: str, written_by: str) -> str:
    """A warning if a file was saved with another RDKit than this one; else empty."""
    _, has_molecules, saved = written_by.partition(WITH_RDKIT)
    if not has_molecules or saved == molecules.version():
        return ""
    return (
        f"{name} was saved with RDKit {saved}, and this is RDKit {molecules.version()}. It may "
        "describe molecules differently, so predictions may have moved. The error is worked out "
        "anew; check any figure that you have quoted."
    )
