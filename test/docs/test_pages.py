"""Every ```sql block of the README and of docs/ runs, in page order, and prints what the page shows."""

import shutil

import pytest

from manual import REPOSITORY, check_page, sql_blocks

PAGES = [*REPOSITORY.glob("README.md"), *sorted(REPOSITORY.glob("docs/*.md"))]
# test_examples.py runs each of its blocks, in a session of its own.
PAGES.remove(REPOSITORY / "docs/functions.md")


@pytest.mark.parametrize("page", [page for page in PAGES if sql_blocks(page)], ids=lambda page: page.name)
def test_the_sql_of_a_page_runs(page, scratch, request):
    blocks = sql_blocks(page)
    if any("out/" in sql for sql in blocks.values()):
        shutil.copytree(request.getfixturevalue("demo_out"), scratch / "out")
    check_page(page, scratch)


def test_a_broken_block_is_named_by_its_line(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```sql\nLOAD harvest\n```\n\n```text\nprose\n```\n- Then:\n  ```sql\n  FROM absent;\n  ```\n"
    )
    with pytest.raises(AssertionError, match=r"(?s)page.md:9.*absent"):
        check_page(page, tmp_path)


def test_an_output_that_differs_is_named_by_its_line(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```sql\nSELECT 1 AS n\n```\n\n```csv\nn\n1\n```\n```sql\nSELECT 2 AS n\n```\n```csv\nn\n3\n```\n"
    )
    with pytest.raises(AssertionError, match="page.md:9 prints:\nn\n2"):
        check_page(page, tmp_path)
