//! Words too common to say what a text is about.

/// Lower case, separated by spaces. Contractions appear as the pieces that an apostrophe leaves.
pub const ENGLISH: &str = "a about after again all also am an and any are aren as at be because been before being both \
    but by can could couldn d did didn do does doesn doing don during each for from had hadn has hasn have haven \
    having he her here hers herself him himself his how i if in into is isn it its itself just ll m me might more \
    most much must my myself no nor not of on only or other our ours ourselves own re s same shall she should \
    shouldn so some such t than that the their theirs them themselves then there these they this those through to \
    too until us ve very was wasn we were weren what when where which while who whom whose why will with would \
    wouldn you your yours yourself yourselves";

/// Characters that count only as half of a pair.
pub const CHINESE: &str = "的了吗呢吧啊呀哦嘛么什是在和与及也就都这那哪我你您他她它们个有";
