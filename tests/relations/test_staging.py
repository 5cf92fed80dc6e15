import pytest
from relations.newsroom import FLOOD, SIEGE, TREATY, add, background, build, story, week

from kbuilder.pipeline.build.windows import built_windows, next_windows, windows_changed
from kbuilder.settings import Settings
from kbuilder.store import open_store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARTICLE, CLUSTER, DYNAMIC_RELATION, MEMBER_OF, SUPPORTS


def contents(store):
    return [store.read(table).rows() for table in (DYNAMIC_RELATION, CLUSTER, MEMBER_OF, SUPPORTS)]


def built_afresh(tmp_path, articles):
    fresh = open_store(str(tmp_path / "fresh"))
    add(fresh, articles)
    build(fresh)
    found = contents(fresh)
    fresh.close()
    return found


def test_a_burst_is_stored_with_its_week_articles_cluster_and_event(store):
    add(store, background() + SIEGE)
    build(store)
    assert store.read(DYNAMIC_RELATION).rows() == [
        ("avalon", "brigadoon", week(10), week(10, 6), 0.75, [id for id, _, _ in SIEGE])
    ]
    [cluster] = store.read(CLUSTER).to_dicts()
    assert (cluster["start_date"], cluster["confidence"]) == (week(10), 0.75)
    assert "siege" in cluster["keywords"]
    assert store.read(MEMBER_OF).rows() == [
        ("avalon", cluster["id"], 0.75),
        ("brigadoon", cluster["id"], 0.75),
    ]
    assert store.read(SUPPORTS).rows() == [(cluster["id"], "siege")]


def test_building_again_changes_nothing(store):
    add(store, background() + SIEGE + TREATY)
    build(store)
    assert not build(store)
    assert not build(store, (week(10), week(11)), kept={"siege"})


def test_articles_without_entities_or_history_give_nothing(store):
    add(store, story("rain", week(0), "It rained."))
    for clusters in ("gtc", "ltc", "trj"):
        build(store, clusters=clusters)
        build(store, (week(0), week(1)), clusters=clusters)
        assert contents(store) == [[], [], [], []]


def test_an_incremental_build_leaves_other_periods_and_their_links(store):
    add(store, background() + SIEGE)
    build(store)
    before = contents(store)
    add(store, TREATY + FLOOD)
    build(store, (week(30), week(31)), kept={"treaty"})
    after = contents(store)
    assert all(
        set(map(str, old)) < set(map(str, new)) for old, new in zip(before, after, strict=True)
    )
    assert store.read(DYNAMIC_RELATION)["start_date"].to_list() == [week(10), week(30)]
    assert sorted(store.read(SUPPORTS)["event"]) == ["siege", "treaty"]


def test_a_story_that_grows_into_the_period_replaces_its_shorter_version(store, tmp_path):
    more = story("siege", week(11), "The siege by Avalon of Brigadoon drew in Camelot.", 12)
    add(store, background() + SIEGE)
    build(store)
    add(store, more)
    build(store, (week(11), week(11)), kept={"siege"})
    assert contents(store) == built_afresh(tmp_path, background() + SIEGE + more)
    assert store.read(DYNAMIC_RELATION)["start_date", "end_date"].row(0) == (week(10), week(11, 6))


def test_retracted_support_removes_the_relation_and_its_cluster(store):
    add(store, background() + SIEGE + TREATY)
    build(store)
    retraction = Changes()
    retraction.delete(ARTICLE, ARTICLE.frame({"id": id} for id, _, _ in TREATY[1:]))
    with store.writing():
        store.commit(retraction)
    build(store, (week(30), week(31)), kept={"treaty"})
    assert store.count(DYNAMIC_RELATION) == store.count(CLUSTER) == 1
    assert store.read(SUPPORTS)["event"].to_list() == ["siege"]


def test_outgrowing_daily_windows_calls_for_a_full_build(store):
    add(store, background(8))
    assert not windows_changed(store, Settings())
    build(store)
    assert built_windows(store).days == 1
    assert not windows_changed(store, Settings())
    add(store, background(40))
    assert windows_changed(store, Settings())
    assert not windows_changed(store, Settings(window_days=1))


WAR = [
    item
    for number in range(10, 30)
    for item in story("war", week(number), "Troops of Avalon fought those of Brigadoon.")
]


def test_a_relation_lasts_while_the_two_stay_together_unless_peaks_are_chosen(store):
    add(store, background() + WAR)
    build(store)
    assert store.read(DYNAMIC_RELATION)["start_date", "end_date"].rows() == [
        (week(10), week(29, 6))
    ]
    clusters = store.read(CLUSTER)
    build(store, periods="peak")
    assert store.read(DYNAMIC_RELATION)["end_date"].max() < week(20)
    assert store.read(CLUSTER).equals(clusters)


@pytest.mark.parametrize(("read", "updated"), [((22, 39), 29), ((0, 17), 11), ((16, 24), 20)])
def test_an_update_that_reads_part_of_a_long_relation_leaves_it_whole(store, read, updated):
    add(store, background() + WAR)
    build(store)
    before = store.read(DYNAMIC_RELATION).drop("strength")
    near = {id for id, day, _ in background() + WAR if week(read[0]) <= day <= week(read[1])}
    build(store, (week(updated), week(updated)), kept=set(), read=near)
    assert store.read(DYNAMIC_RELATION).drop("strength").equals(before)


def test_a_misdated_article_leaves_a_short_corpus_its_daily_windows(store):
    add(store, background(15) + story("stray", week(-900), "It rained.", 1))
    assert next_windows(store, Settings()).days == 1
