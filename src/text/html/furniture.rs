//! Tells the content of a page from what stands around it.

use itertools::Itertools;
use scraper::ElementRef;

use super::{has_text, is_among, name};

const ELEMENTS: &str = "audio button canvas dialog footer head iframe nav noscript object script select style svg \
                        template textarea video";
const ROLES: &str = "banner contentinfo doc-toc menu menubar navigation search";
const CLASSES: &str = "breadcrumb breadcrumbs footer headerlink list-of-examples list-of-figures list-of-tables nav \
                       navbar navfooter navheader skip-link sphinxsidebar table-of-contents toc toctree-wrapper";
/// Fewer than the classes, because a section takes its id from its heading.
const IDS: &str = "breadcrumbs footer nav navbar sidebar toc";
const MIN_LINKS_OF_A_MENU: usize = 3;

/// The element that the page marks as its content, or else all of it.
pub fn main_content(root: ElementRef) -> ElementRef {
    let sole = |is_wanted: fn(&ElementRef) -> bool| {
        root.descendent_elements().filter(is_wanted).exactly_one().ok().filter(|element| has_text(*element))
    };
    sole(|element| name(*element) == "main" || element.attr("role") == Some("main"))
        .or_else(|| sole(|element| name(*element) == "article"))
        .unwrap_or(root)
}

/// Whether `element`, which lies within `content`, is hidden or serves to get around the site.
pub fn is_furniture(element: ElementRef, content: ElementRef) -> bool {
    let has = |attribute, names| {
        element.attr(attribute).is_some_and(|value| value.split_whitespace().any(|word| is_among(word, names)))
    };
    let is_of_the_site = name(content) == "html"
        && match name(element) {
            "aside" => true,
            "header" => !element.descendent_elements().any(|inner| is_among(name(inner), "h1 h2 h3")),
            _ => false,
        };
    is_of_the_site
        || is_among(name(element), ELEMENTS)
        || element.attr("hidden").is_some()
        || has("aria-hidden", "true")
        || element.attr("style").is_some_and(|style| style.replace(' ', "").contains("display:none"))
        || has("role", ROLES)
        || has("class", CLASSES)
        || has("id", IDS)
}

/// Whether `element` is a list that holds next to nothing but links within the site: an unmarked menu.
pub fn is_list_of_links(element: ElementRef) -> bool {
    if !is_among(name(element), "ul ol dl") {
        return false;
    }
    let letters = |element: ElementRef| element.text().flat_map(str::chars).filter(|c| c.is_alphabetic()).count();
    let is_local_link = |inner: &ElementRef| inner.attr("href").is_some_and(|target| !target.contains(':'));
    let links = element.descendent_elements().filter(is_local_link).map(letters).collect_vec();
    links.len() >= MIN_LINKS_OF_A_MENU && links.iter().sum::<usize>() * 20 >= letters(element) * 19
}
