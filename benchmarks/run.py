"""Every format and feature through Python, LangChain and the command, beside its peers. Start-up counts.

python benchmarks/run.py [--seed N] [--peers PYTHON] [--archive FOLDER] [KIND ...]

Each run is a fresh process with an empty OCR cache. A peer that is not installed is passed over. `--peers` names
another environment's Python for those that can't share ours. `--archive` instead indexes a real folder, beside
pymupdf4llm reading its PDFs.
"""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

from common import run
from inputs import INPUTS, write

GEORAG = [sys.executable, "-m", "georag_li"]
OURS = {
    "Python": "from georag_li import GeoNodeParser, GeoReader\nGeoNodeParser().get_nodes_from_documents(GeoReader().load_data(path))",
    "LangChain": "from georag_li.langchain import GeoLoader, GeoTextSplitter\nGeoTextSplitter().split_documents(GeoLoader(path).load())",
}
STOCK = (
    "from llama_index.core import SimpleDirectoryReader\nfrom llama_index.core.node_parser import SentenceSplitter\n"
    "reader = SimpleDirectoryReader(input_files=[path], encoding='utf-8' if path.endswith('html') else 'gb18030')\n"
    "assert SentenceSplitter().get_nodes_from_documents(reader.load_data())"
)
# Only stock LlamaIndex also chunks. The others stop at text.
PEERS = {
    "stock LlamaIndex": (STOCK, "text export xlsx docx html pdf"),
    "markitdown": ("from markitdown import MarkItDown\nMarkItDown().convert(path)", "export xlsx docx html pdf"),
    "anydoc": ("import anydoc\nanydoc.to_markdown(path)", "xlsx docx pdf"),
    "docling": (
        "from pathlib import Path\nfrom docling.backend.msword_backend import MsWordDocumentBackend as Backend\n"
        "from docling.datamodel.base_models import InputFormat\nfrom docling.datamodel.document import InputDocument\n"
        "InputDocument(Path(path), InputFormat.DOCX, Backend)._backend.convert().export_to_markdown()",
        "docx",
    ),
    "trafilatura": ("import trafilatura\ntrafilatura.extract(open(path, 'rb').read())", "html"),
    "liteparse": ("import liteparse\nliteparse.LiteParse(ocr_enabled=False).parse(path)", "pdf"),
    "pymupdf4llm": (
        "import pymupdf4llm\nfor path in sys.argv[1:]: pymupdf4llm.to_markdown(path, use_ocr=True)",
        "pdf scan",
    ),
    "RapidOCR": (
        "import pymupdf\nfrom rapidocr import RapidOCR\nengine = RapidOCR()\n"
        "for page in pymupdf.open(path): engine(page.get_pixmap(dpi=200).tobytes('ppm'))",
        "scan drawing",
    ),
}
SEARCHES = {
    "Python": "from georag_li import KnowledgeBase\nassert KnowledgeBase(path).as_retriever().retrieve('铜品位大于1%')",
    "LangChain": "from georag_li import KnowledgeBase\nfrom georag_li.langchain import GeoRetriever\n"
    "assert GeoRetriever(knowledge_base=KnowledgeBase(path)).invoke('铜品位大于1%')",
}


def script(code, *paths, python=sys.executable):
    return [python, "-c", f"import sys\npath = sys.argv[1]\n{code}", *paths]


def peer(name, pythons, *paths):
    for python in pythons:
        try:
            return run(script(PEERS[name][0], *paths, python=python))
        except RuntimeError as error:
            if "ModuleNotFoundError" not in str(error):
                print(f"{name} failed: {error}", file=sys.stderr)
    return None


def show(title, results):
    """Each time is also given as a multiple of the first."""
    results = {name: result for name, result in results.items() if result}
    first = next(iter(results.values()))[0]
    print(title)
    for name, (seconds, megabytes) in results.items():
        print(f"  {name:18}{seconds:8.2f} s {seconds / first:6.2f}× {megabytes:6.0f} MB", flush=True)


def cold(command):
    for page in Path(os.environ["GEORAG_CACHE"]).rglob("*.json"):
        page.unlink()
    return run(command)


def time_format(kind, is_large, seed, pythons):
    with tempfile.TemporaryDirectory() as folder:
        path, db = write(kind, is_large, folder, seed), Path(folder, "kb")
        results = {"georag chunk": cold([*GEORAG, "chunk", path])}
        results |= {name: cold(script(code, path)) for name, code in OURS.items()}
        results["georag index"] = cold([*GEORAG, "index", path, "--db", db])
        results |= {name: peer(name, pythons, path) for name, (_, kinds) in PEERS.items() if kind in kinds.split()}
        show(f"{kind}, {'large' if is_large else 'small'}: {path.stat().st_size / 1e6:.2f} MB", results)
        if kind == "export":
            results = {"georag search": run([*GEORAG, "search", "铜品位大于1%", "--db", db])}
            results |= {name: run(script(code, db)) for name, code in SEARCHES.items()}
            show("  a question of it", results | {"georag about": run([*GEORAG, "about", "ZK00001", "--db", db])})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(INPUTS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--archive", type=Path)
    asked = parser.parse_args()
    pythons = [sys.executable, *filter(None, [asked.peers])]
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["GEORAG_CACHE"] = cache
        if asked.archive:
            ours = cold([*GEORAG, "index", asked.archive, "--db", Path(cache, "kb")])
            pdfs = sorted(asked.archive.rglob("*.pdf"))
            show(asked.archive.name, {"georag index": ours, "pymupdf4llm": peer("pymupdf4llm", pythons, *pdfs)})
        for kind in () if asked.archive else asked.kinds or INPUTS:
            for is_large in (False, True):
                time_format(kind, is_large, asked.seed, pythons)


if __name__ == "__main__":
    main()
