//! The words that tell what a query wants of a tool's output, and which of its lines report trouble.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    Most,
    Least,
    Latest,
    Earliest,
    Above,
    Below,
    Not,
    /// What follows is not what the query is after.
    Aside,
    Total,
    Trouble,
    Definition,
    /// Says nothing of what to look for.
    Filler,
}

pub const WISHES: &[(Wish, &str)] = &[
    (
        Wish::Most,
        "most|highest|largest|biggest|greatest|longest|max|maximum|top|peak|worst|best|slowest|fastest|hottest|\
        warmest|wettest|heaviest|busiest|tallest|deepest|richest|priciest|furthest|farthest|northernmost|easternmost|\
        oldest|最贵|最高|最大|最多|最长|最慢|最快|最热|最好|最差|最重|最远|最北|最东",
    ),
    (
        Wish::Least,
        "least|lowest|smallest|fewest|shortest|min|minimum|cheapest|worst|best|fastest|slowest|coldest|driest|\
        lightest|poorest|nearest|closest|furthest|farthest|southernmost|westernmost|youngest|\
        最便宜|最低|最小|最少|最短|最快|最冷|最差|最轻|最近|最南|最西|最划算",
    ),
    (Wish::Latest, "latest|newest|most recent|most recently|last|youngest|最新|最近|最晚|最后"),
    (Wish::Earliest, "earliest|oldest|first|最早|最旧|最老|第一"),
    (
        Wish::Above,
        "over|above|more than|greater than|higher than|larger than|bigger than|longer than|at least|exceeds|exceeding|after|since|>|超过|大于|高于|多于|至少|以上|之后|以后",
    ),
    (
        Wish::Below,
        "under|below|less than|lower than|smaller than|fewer than|cheaper than|at most|up to|before|within|<|低于|小于|少于|不到|不超过|以下|以内|之前|以前",
    ),
    (Wish::Not, "not|isn't|aren't|non|except|other than|apart from|besides|excluding|!=|不是|除了|非|未"),
    (Wish::Aside, "except|other than|apart from|besides|excluding|ignoring|除了"),
    (Wish::Total, "total|sum|altogether|average|mean|overall|总共|一共|合计|总计|总额|总和|平均"),
    (
        Wish::Trouble,
        "fail|fails|failed|failing|failure|failures|error|errors|wrong|broke|broken|crash|crashes|crashed|crashing|\
        unhealthy|unstable|problem|problems|not ready|not running|not working|restarting|stuck|went wrong|root cause|\
        失败|报错|错误|出错|异常|问题|崩溃|故障|不正常|挂了",
    ),
    (Wish::Definition, "defined|definition|declared|declaration|implemented|定义|声明|实现"),
    (
        Wish::Filler,
        "please|tell me|show me|find|list|give me|help me|can you|i need|i want|need to|say about|page say|look up|\
        how many|how much|changed in|which function|请问|帮我|查一下|告诉我|什么|多少|哪些|哪个|哪家|哪里|这些|这个|怎么|为什么|是否|页面|关于",
    ),
];

/// A word of a query, and the names that the column which it means may have.
pub const COLUMN_HINTS: &[(&str, &str)] = &[
    (
        "cheap|cheapest|expensive|priciest|cost|costs|money|贵|便宜|划算|价格|钱",
        "price|cost|fare|amount|fee|total|revenue|salary|价|消费|费|金额",
    ),
    ("hottest|coldest|warmest|最热|最冷|温度", "temp|温"),
    ("wettest|driest|rain", "precip|rain|雨"),
    ("north|south|northernmost|southernmost|最北|最南", "lat|纬"),
    ("east|west|easternmost|westernmost|最东|最西", "lon|lng|经度"),
    (
        "slow|slowest|fast|fastest|longest|shortest|最慢|最快|耗时",
        "duration|latency|elapsed|response|took|time|ms|sec|耗时|时长",
    ),
    ("largest|biggest|smallest|space|最大|最小", "size|bytes|length|used|area|大小|面积"),
    ("memory|ram|内存", "mem|rss|内存"),
    ("people|population|populous|人口", "pop|人口"),
    ("who|author|谁|作者", "user|author|owner|login|name|creator|姓名|作者"),
    ("when|date|day|什么时候|哪天", "date|time|created|updated|day|日期|时间"),
    ("where|address|地址|哪里", "address|city|location|state|country|lat|lon|path|地址"),
    ("best|worst|rated|最好|最差|评分", "rating|score|star|评分"),
    ("oldest|youngest|年龄", "age|birth|年龄"),
    ("phone|电话", "phone|tel|电话"),
    ("licence", "license"),
];

/// Tool output is mostly English, whatever language it is asked about in.
pub const GLOSSARY: &str = "价格 price|金额 amount|数量 quantity|库存 stock|订单 order|用户 user|客户 customer|名称 name|名字 name|\
    状态 status|版本 version|地址 address|电话 phone|邮箱 email|城市 city|国家 country|日期 date|时间 time|大小 size|文件 file|\
    目录 directory|内存 memory|磁盘 disk|端口 port|进程 process|镜像 image|容器 container|节点 node|服务 service|请求 request|\
    连接 connection|超时 timeout|权限 permission|密码 password|证书 certificate|数据库 database|缓存 cache|配置 config|依赖 dependency|\
    测试 test|警告 warning|函数 function|提交 commit|作者 author|分支 branch|许可证 license|标题 title|评论 comment|评分 rating|\
    人口 population|收入 income|温度 temperature|航班 flight|延误 delay|成功 success|取消 cancelled|退款 refund|登录 login|\
    重试 retry|重启 restart|安装 install|删除 delete|运行 running|等待 pending|完成 completed|\
    中国 china|美国 united states|日本 japan|韩国 korea|英国 united kingdom|法国 france|德国 germany|印度 india|俄罗斯 russia|\
    巴西 brazil|加拿大 canada|澳大利亚 australia|意大利 italy|西班牙 spain|墨西哥 mexico|新加坡 singapore|北京 beijing|上海 shanghai|\
    香港 hong kong|东京 tokyo|伦敦 london|巴黎 paris|纽约 new york";

/// From the mildest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Report {
    /// Takes the sting out of other words on the line.
    AllWell,
    /// Counts things at the end of a run.
    Tally,
    Warning,
    Failure,
    Cause,
}

pub const REPORTS: &[(Report, &str)] = &[
    (Report::AllWell, "... ok|passed [|passed  |no errors|no error|without error|pass:|✓|✔|[ ok ]|--- pass|无错误"),
    (
        Report::Tally,
        "passed|failed|passing|failing|pass|fail|skipped|errors|warnings|failures|succeeded|tests|total|found|finished|\
        completed|exit code|exit status|exited|通过|完成|共",
    ),
    (
        Report::Warning,
        "warn|warning|deprecated|retry|retrying|missing|unknown|pending|degraded|unhealthy|notready|terminated|evicted|\
        inactive|dead|dirty|stale|expired|invalid|unexpected|expected|mismatch|conflict|regression|cancelled|canceled|\
        unavailable|offline|exceeded|警告|告警|重试|过期|缺少",
    ),
    (
        Report::Failure,
        "error|err!|err|fail|fails|failed|failure|exception|severe|critical|crit|traceback|abort|aborted|killed|denied|\
        refused|timeout|timed out|cannot|can't|could not|couldn't|unable to|not found|no such|undefined|unresolved|\
        unreachable|not ok|crash|crashed|backoff|crashloopbackoff|imagepullbackoff|errimagepull|assertion|✗|✖|×|\
        错误|失败|异常|超时|拒绝|无法|找不到",
    ),
    (
        Report::Cause,
        "fatal|panic|panicked|caused by|root cause|segmentation fault|core dumped|out of memory|oomkilled|deadlock|\
        no space left|致命|崩溃",
    ),
];

pub const FOREIGN_FRAMES: &str = "at java.|at javax.|at jdk.|at sun.|at org.junit|at org.springframework|at System.|node:|node_modules|\
    site-packages|/lib/python|<frozen|/rustc/|.cargo/registry|/usr/lib|/usr/include|/gems/|/pkg/mod/";

/// What opens a declaration, in the common languages.
pub const DECLARES: &str = "def|class|fn|func|function|struct|enum|trait|impl|interface|type|module|mod|namespace|object|record|sub|\
    macro_rules|union|message|service|fun|CREATE";
pub const MODIFIERS: &str = "pub|export|default|async|public|private|protected|internal|static|final|abstract|unsafe|const|extern|\
    inline|virtual|override|open|data|sealed|typedef";
