//! The words that dates are made of. `text::dates` puts them together.
//!
//! Each row is a meaning and its phrases, in lower case and separated by `|`. English ones match whole words, and the
//! longest phrase wins.

#![cfg_attr(rustfmt, rustfmt::skip)]

use Cue::*;

/// What a word or number may mean in a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// In digits or Chinese numerals.
    Number(i16),
    Ordinal(i16),
    /// A count in words: the least and the most that it may mean.
    Count(i16, i16),
    /// Year, month and day in digits, such as 2023-05-08. The day is 0 if there is none.
    Numeric(i16, i8, i8),
    Month(i8, Doubt),
    /// A season, quarter or half of a year: its first month, and how many it has.
    Months(i8, i8),
    /// Monday is 0.
    Weekday(i8),
    /// Apart from `Weekday`, because 上周五 is in last week, while "last Friday" may be in this one.
    WeekdayZh(i8),
    /// Month and day.
    Holiday(i8, i8),
    /// The first and last day, counted from today.
    FromToday(i16, i16),
    /// A year, counted from this one.
    FromThisYear(i16),
    Length(Unit),
    /// 年 and 月, which both number the calendar and measure time.
    YearMark, MonthMark,
    DayMark,
    /// Last, this or next.
    Shift(i16),
    /// Stands before the whole.
    Portion(Part),
    /// Stands after the whole.
    PortionZh(Part),
    /// A third of a month, which may also stand alone.
    TenDays(Part),
    Past, Ago, Hence,
    /// Makes a date of whatever could be one.
    In,
    /// Makes a date of a month's name, but not of a number.
    On,
    From, Between, To, And, Of, The, Comma,
    /// What follows is no one day of this calendar.
    Every,
    /// The number before it is an amount.
    Measure,
    /// Holds a date's word, and means something else.
    Lookalike,
}

/// What else a month's name may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt { None, Name, Verb }

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit { Day, Week, Weekend, Month, Year }

/// A part of a longer time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part { Whole, Early, Middle, Late, Day(i16), Week(i16), LastWeek }

pub type Table = &'static [(Cue, &'static str)];

/// Seasons are those of the northern hemisphere.
pub const CALENDAR: Table = &[
    (Month(1, Doubt::None), "january"), (Month(1, Doubt::Name), "jan|jan."),
    (Month(2, Doubt::None), "february"), (Month(2, Doubt::Name), "feb|feb."),
    (Month(3, Doubt::Verb), "march|mar|mar."),
    (Month(4, Doubt::Name), "april|apr|apr."),
    (Month(5, Doubt::Verb), "may"),
    (Month(6, Doubt::Name), "june|jun|jun."),
    (Month(7, Doubt::None), "july"), (Month(7, Doubt::Name), "jul|jul."),
    (Month(8, Doubt::Name), "august|aug|aug."),
    (Month(9, Doubt::None), "september"), (Month(9, Doubt::Name), "sep|sep.|sept|sept."),
    (Month(10, Doubt::None), "october"), (Month(10, Doubt::Name), "oct|oct."),
    (Month(11, Doubt::None), "november"), (Month(11, Doubt::Name), "nov|nov."),
    (Month(12, Doubt::None), "december"), (Month(12, Doubt::Name), "dec|dec."),
    (Months(3, 3), "spring|春天|春季"), (Months(6, 3), "summer|夏天|夏季|暑假"),
    (Months(9, 3), "autumn|fall|秋天|秋季"), (Months(12, 3), "winter|冬天|冬季"),
    (Months(1, 3), "q1|first quarter|第一季度|一季度"), (Months(4, 3), "q2|second quarter|第二季度|二季度"),
    (Months(7, 3), "q3|third quarter|第三季度|三季度"), (Months(10, 3), "q4|fourth quarter|第四季度|四季度"),
    (Months(1, 6), "上半年"), (Months(7, 6), "下半年"),
    (Weekday(0), "monday"), (WeekdayZh(0), "周一|星期一|礼拜一"),
    (Weekday(1), "tuesday|tues"), (WeekdayZh(1), "周二|星期二|礼拜二"),
    (Weekday(2), "wednesday"), (WeekdayZh(2), "周三|星期三|礼拜三"),
    (Weekday(3), "thursday|thurs"), (WeekdayZh(3), "周四|星期四|礼拜四"),
    (Weekday(4), "friday|fri"), (WeekdayZh(4), "周五|星期五|礼拜五"),
    (Weekday(5), "saturday"), (WeekdayZh(5), "周六|星期六|礼拜六"),
    (Weekday(6), "sunday"), (WeekdayZh(6), "周日|星期日|礼拜日|星期天|礼拜天"),
];

/// Only those that fall on the same date every year.
pub const HOLIDAYS: Table = &[
    (Holiday(1, 1), "new year's day|new year’s day|new years day|元旦"),
    (Holiday(2, 14), "valentine's day|valentine’s day|valentines day|情人节"),
    (Holiday(3, 8), "妇女节"),
    (Holiday(3, 17), "st patrick's day|st. patrick's day|st patrick’s day|st. patrick’s day"),
    (Holiday(5, 1), "may day|劳动节|五一节|五一假期|五一期间"),
    (Holiday(6, 1), "儿童节"),
    (Holiday(7, 4), "independence day"),
    (Holiday(9, 10), "教师节"),
    (Holiday(10, 1), "国庆|国庆节"),
    (Holiday(10, 31), "halloween|万圣节"),
    (Holiday(11, 11), "双十一"),
    (Holiday(12, 24), "christmas eve|平安夜"),
    (Holiday(12, 25), "christmas|christmas day|xmas|圣诞|圣诞节"),
    (Holiday(12, 26), "boxing day"),
    (Holiday(12, 31), "new year's eve|new year’s eve|new years eve|跨年夜"),
];

pub const RELATIVE: Table = &[
    (FromToday(0, 0), "today|tonight|this morning|this afternoon|this evening|今天|今日|今晚|今晚上|今早|今夜"),
    (FromToday(-1, -1), "yesterday|last night|昨天|昨日|昨晚|昨晚上|昨夜"),
    (FromToday(-2, -2), "day before yesterday|night before last|前天|前晚"),
    (FromToday(-3, -3), "大前天"),
    (FromToday(1, 1), "tomorrow|明天|明日|明晚|明晚上|明早"),
    (FromToday(2, 2), "day after tomorrow|后天"),
    (FromToday(3, 3), "大后天"),
    (FromToday(-7, -1), "the other day|前几天|前两天|前些天"),
    (FromToday(-4, 0), "这几天|这两天"),
    (FromToday(-18, -12), "半个月前"),
    (FromToday(-210, -150), "half a year ago|半年前"),
    (FromThisYear(-2), "year before last|前年"), (FromThisYear(-1), "last year|去年"),
    (FromThisYear(0), "this year|今年"), (FromThisYear(1), "next year|明年"), (FromThisYear(2), "后年"),
    (Shift(-2), "上上|上上个"),
    (Shift(-1), "last|this past|上|上个|上一个"),
    (Shift(0), "this|这|这个|本"),
    (Shift(1), "next|this coming|下|下个|下一个"),
    (Shift(2), "下下|下下个"),
    (Past, "past|过去|过去的|最近|近"),
    (Ago, "ago|前|以前|之前"),
    (Hence, "from now|后|以后|之后"),
    (Length(Unit::Day), "day|days|night|nights|天"),
    (Length(Unit::Week), "week|weeks|周|星期|礼拜|个星期|个礼拜"),
    (Length(Unit::Weekend), "weekend|weekends|周末|个周末"),
    (Length(Unit::Month), "month|months|个月|个多月"),
    (Length(Unit::Year), "year|years|年多"),
];

pub const NUMBERS: Table = &[
    (Count(1, 1), "a|one"), (Count(2, 2), "two"), (Count(3, 3), "three"), (Count(4, 4), "four"),
    (Count(5, 5), "five"), (Count(6, 6), "six"), (Count(7, 7), "seven"), (Count(8, 8), "eight"),
    (Count(9, 9), "nine"), (Count(10, 10), "ten"), (Count(11, 11), "eleven"), (Count(12, 12), "twelve"),
    (Count(15, 15), "fifteen"), (Count(20, 20), "twenty"), (Count(30, 30), "thirty"),
    (Count(2, 3), "a couple|a couple of|couple|couple of|两三"),
    (Count(2, 5), "a few|few|several|几"),
    (Ordinal(1), "first"), (Ordinal(2), "second"), (Ordinal(3), "third"), (Ordinal(4), "fourth"),
];

pub const DIGITS_ZH: [(char, i16); 12] = [
    ('零', 0), ('〇', 0), ('一', 1), ('二', 2), ('两', 2), ('三', 3), ('四', 4), ('五', 5), ('六', 6), ('七', 7), ('八', 8),
    ('九', 9),
];
pub const TEN_ZH: char = '十';
pub const ORDINAL_ENDINGS: [&str; 4] = ["st", "nd", "rd", "th"];

pub const JOINERS: Table = &[
    (YearMark, "年"), (MonthMark, "月|月份"), (DayMark, "日|号"),
    (Portion(Part::Early), "early|beginning of|start of"), (PortionZh(Part::Early), "初"),
    (Portion(Part::Middle), "mid|mid-|middle of"),
    (Portion(Part::Late), "late|end of"), (PortionZh(Part::Late), "底|末"),
    (TenDays(Part::Early), "上旬"), (TenDays(Part::Middle), "中旬"), (TenDays(Part::Late), "下旬"),
    (Portion(Part::Week(1)), "first week of|first week in|first weekend of"), (PortionZh(Part::Week(1)), "第一周"),
    (Portion(Part::Week(2)), "second week of|second week in"), (PortionZh(Part::Week(2)), "第二周"),
    (Portion(Part::Week(3)), "third week of|third week in"), (PortionZh(Part::Week(3)), "第三周"),
    (Portion(Part::Week(4)), "fourth week of|fourth week in"), (PortionZh(Part::Week(4)), "第四周"),
    (Portion(Part::LastWeek), "last week of|final week of|last weekend of"),
    (PortionZh(Part::LastWeek), "最后一周"),
    (In, "in|since|during|throughout|as of|in the year"),
    (On, "on|by|before|after|around|for|over"),
    (From, "from"), (Between, "between"), (And, "and"),
    (To, "to|through|until|till|-|–|~|～|到|至"),
    (Of, "of|的"), (The, "the"), (Comma, ","),
];

pub const NOT_DATES: Table = &[
    (Every, "every|each|每|每个|每年|每逢|农历|阴历"),
    (Measure, "bytes|characters|dollars|euros|feet|hours|items|km|lines|meters|metres|miles|minutes|ms|people|percent"),
    (Measure, "pieces|pixels|pounds|rows|seconds|steps|times|tokens|words"),
    (Lookalike, "may also|may be|may have|may need|may not|may want|spring boot|black friday|my last|our last"),
    (Lookalike, "晚上|早上|马上|加上|线上|网上|以上|一下|以下|线下|剩下|成本|基本|版本|日本|附近|将近|接近"),
    (Lookalike, "目前|当前|提前|从前|然后|最后|今后|如今|聪明|周围|周边|周期|周年|月亮|月饼|月租|月薪|月光"),
    (Lookalike, "年级|年轻|年龄|年纪|初中|初步|底下|一起|一直|一共|一样|一般|一定|一些|一次|两次|三次"),
];

pub const ALL: [Table; 6] = [CALENDAR, HOLIDAYS, RELATIVE, NUMBERS, JOINERS, NOT_DATES];
