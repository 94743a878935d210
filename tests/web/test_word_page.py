from lxml import html


def test_rejected_translation_is_struck_out_in_entry(lexicon_client):
    lexicon_client.create_entry("whare", "house", "dog")
    lexicon_client.record_verdict("whare", "dog", "rejected")
    page = html.fromstring(lexicon_client.client.get(f"{lexicon_client.project_path}/lexicon/word?key=whare").text)
    assert page.xpath("//*[@class='own-entry']//b/text()") == ["house"]
    assert page.xpath("//*[@class='own-entry']//s/text()") == ["dog"]
