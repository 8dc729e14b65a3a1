from knowledge.library.memory import MemorySection, memory_sections


def test_a_section_runs_to_the_next_heading_of_its_level_or_above():
    text = "# Memory\nIntro\n\n## One\n- a\n### Detail\nb\n\n## C# ##\nc\n# Notes\nd"

    assert memory_sections(text) == [
        MemorySection("One", "## One\n- a\n### Detail\nb"),
        MemorySection("C#", "## C# ##\nc"),
    ]


def test_a_heading_in_a_code_block_starts_no_section():
    text = "## One\n````\n```\n## Not one\n```\n````\n## Two"

    assert [section.title for section in memory_sections(text)] == ["One", "Two"]


def test_a_file_saved_on_windows_reads_the_same():
    assert memory_sections("\ufeff## One\r\n- a\r\n") == memory_sections("## One\n- a\n")


def test_a_no_break_space_may_follow_the_marks_of_a_heading():
    assert [section.title for section in memory_sections("##\xa0One\n- a\n")] == ["One"]
