//! Pages, and what a reader takes from them.

use super::*;

#[test]
fn only_the_content_is_kept() {
    let page = readable(
        r##"<title>Returns &amp; refunds</title><style>p { color: red }</style><header>Shop</header>
        <nav>Home</nav><div class="toc">Contents</div><h1>Returns<a class="headerlink">¶</a></h1>
        <ul><li><a href="#a">One</a><li><a href="#b">Two</a><li><a href="#c">Three</a></ul>
        <p>Use <a href="/form">the <b>form</b></a>
        today.<script>if (a<b) track("</p>")</script><p hidden>Draft<p>七天内
        可退货。<footer>Legal</footer>"##,
    );
    assert_eq!(page.title.as_deref(), Some("Returns & refunds"));
    assert_eq!(page.markdown, "# Returns\n\nUse the form today.\n\n七天内可退货。");
    assert_eq!(readable("<div>Offers</div><main>Terms</main>").markdown, "Terms");
}

#[test]
fn lists_code_and_tables_keep_their_shape() {
    let cases = [
        ("<ol><li><p>Pack<ul><li>Tape</ul><li>Send</ol>", "1. Pack\n   - Tape\n2. Send"),
        ("<pre># make\n  all</pre><p># of items", "```\n# make\n  all\n```\n\n\\# of items"),
        ("<table><tr><th>Size<th>Fee<tr><td>S<td><p>2</table>", "| Size | Fee |\n| - | - |\n| S | 2 |"),
        ("<table><tr><td><img><th>Tip<tr><td>Keep it.</table>", "Tip\n\nKeep it."),
        ("<dl><dt>Fee</dt>\n<dd>\n<p>Two euros.</dl>", "Fee: Two euros."),
    ];
    for (html, markdown) in cases {
        assert_eq!(readable(html).markdown, markdown);
    }
}

#[test]
fn deep_nesting_is_read_to_the_end() {
    let openers = [
        "<div>",
        "<ul><li>",
        "<table><tr><td>",
        "<span><div></span>",
        "<q><p></q></p>",
        "<div><!--</div>-->",
        "<p><b id=1>x",
    ];
    for opener in openers {
        assert!(readable(&(opener.repeat(50_000) + "the end")).markdown.ends_with("the end"), "{opener}");
    }
}

#[test]
fn tag_soup_loses_no_text() {
    let mut rng = fastrand::Rng::with_seed(5);
    let tags = ["p", "div", "ul", "ol", "li", "pre", "h2", "table", "tr", "td", "th", "b", "a", "br", "dt", "dd"];
    for _ in 0..2_000 {
        let mut piece = || match (rng.u8(..4), tags[rng.usize(..tags.len())]) {
            (0, _) => "茶".to_owned(),
            (1, tag) => format!("</{tag}>"),
            (_, tag) => format!("<{tag}>"),
        };
        let html: String = (0..30).map(|_| piece()).collect();
        assert_eq!(readable(&html).markdown.matches('茶').count(), html.matches('茶').count(), "{html}");
    }
}
