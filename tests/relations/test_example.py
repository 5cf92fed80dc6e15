from datetime import date

from kbuilder.knowledge_base import KnowledgeBase


def test_a_hundred_articles_give_true_relations_and_none_across_stories(built_example):
    with KnowledgeBase(built_example) as kb:
        [coalition] = kb.relations("David Cameron", "Nick Clegg")
        assert coalition["start_date"] <= date(2010, 5, 11) <= coalition["end_date"]
        assert coalition["events"]
        assert kb.relations("Haiti", "Port-au-Prince")
        assert not kb.relations("Haiti", "Chile")
