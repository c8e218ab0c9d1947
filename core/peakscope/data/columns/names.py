"""What the name of a column or a variable says about its role."""

import re
from functools import lru_cache


def _names(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def _ending(words: str) -> str:
    """`words` alone or as the last word of a name: after a sign, or in camelCase."""
    return rf"(.*[\W_]|.*(?-i:[a-z](?=[A-Z])))?({words})"


_PART = r"([\W_]?(train|test|tr|te|val|all|true))?"

# From the surest to the least sure.
LABELS = (
    _names(r"labels?|class(es)?|targets?|gnd|gt|truth|ground[\W_]?truth|类别|标签|类标"),
    _names(
        _ending("labels?|class(es)?|targets?|gnd|truth")
        + rf"{_PART}\d*|(label|class|target)[\W_]?(id|name|no|idx|index|num|code)s?"
        + r"|species|variety|cultivar|diagnosis|disease|outcome|klasse|classe|clase"
        + r"|.*(类别|标签|分类|种类|品种)"
    ),
    _names(rf"((train|test|true)[\W_]?)?y{_PART}"),
    _names(r"clusters?([\W_]?(id|\d+))?|category|group|type|lab|lbl|类型|组别"),
)
ID = _names(
    _ending("ids?|uuid|identifier")
    + r"|(.*[\W_])?id(\s?(#|no\.?|nr\.?|num(ber)?)|[\W_].*)"
    + r"|(row|sample|record|serial|case|subject|student)[\W_]?(no\.?|num(ber)?|names?|id|index)"
    + r"|index|idx|no\.|(?-i:No)|nr\.?|#|row|names?|unnamed: \d+(\.\d+)?|__index_level_\d+__"
    + r"|\.\.\.1|.*(编号|序号|学号|代码|名称|姓名)"
)
# An id only if no value comes twice, or each fills one run of rows.
KEY = _names(
    _ending("no\\.?|nb?r\\.?|key|code|ref|mrn")
    + r"|.*(#|num(ber|mer)?)"
    + r"|(cust(omer)?|client|account|member|user|patient|order|invoice|respondent|subject"
    + r"|participant|individual|person)(id|no)?"
)
DATE = _names(
    _ending("date|datetime|timestamp")
    + r"|(date|dt)[\W_].*|datum|.*日期"
    + r"|((model|birth)[\W_]?)?(year|yr)([\W_]?(of[\W_]?)?(birth|built|renovated))?"
)
# A year only if its values agree: not "orders_a_year".
YEAR = _names(_ending("year|yr|jahr") + "|.*年份")
CODE = _names(
    _ending(r"(zip|post(al)?|pin|area)[\W_]?code|zip\d?|plz|fips|isbn|ean|sku|ssn|version")
    + r"|(.*[\W_])?(zip[\W_]?code[\W_].*|code[\W_]?postal|c[oó]digo[\W_]?postal)|"
    + _ending(r"(tele)?phone|tel\.?|telefon|mobile|fax")
    + r"([\W_]?(no\.?|nr\.?|num(ber)?|#|\d))?|postal|postleitzahl|邮编|邮政编码|.*(电话|手机号码?)"
)
# These describe the rows, even where no two rows are alike in them.
NO_ID = _names(f"{CODE.pattern}|{YEAR.pattern}")
CATEGORY = _names(_ending("code|region|channel|gender|sex|state|country|district|category|type"))
OUTCOME = _names(
    r"((is|has|did|will)[\W_]?)?(churn(ed)?|attrition|attrited|exited|respon(se|ded)|default(ed)?"
    + r"|survived|died|converted|conversion|fraud(ulent)?|cancell?ed|retained|readmitted)"
    + r"([\W_]?(flag|status|value|label|yn))?"
)
REMARK = _names(_ending("remarks?|comments?|notes?|description|text|address|e-?mail|url") + "|备注")
PIXEL = _names(r"(pixel|pix|px)[\W_\d]+|\d+x\d+")
BAG_ID = _names(r"(mil)?bag|bags?[\W_]?(ids?|names?|idx|index|no|num(ber)?)|包(号|编号|名)?")
BAG = _names(BAG_ID.pattern + r"|bags|molecule[\W_]?name")
BAG_SIZES = _names(r"bags?[\W_]?(sizes?|len(gths?)?)|n(um)?[\W_]?inst(ances?)?")
DATA = _names(r"x|data([\W_]?(matrix|set))?|fea|feat(ure)?s?|points|samples|bags")
FEATURE_NAMES = _names(
    r"(feature|var(iable)?|col(umn)?|attribute)[\W_]?names|columns|(col)?headers?"
)
COORDINATE = _names(
    r"((pos|coord)[\W_]?)?[xyz]([\W_].*|坐标)?|lat(itude)?|lon(g|gitude)?|lng|easting|northing|[经纬]度"
)
COMPONENT = _names(r"(pca?|umap|t-?sne|mds|comp(onent)?)[\W_]?\d+")
SIMILARITY = _names(_ending("sim(ilarity)?|affinity|jaccard|tanimoto") + "|相似度")
TOTAL = _names(r"((grand|sub)\W?)?(totals?|sum|summe|gesamt|合计|总计|总和|小计)\s*[:：]?")
MEAN = _names(r"(average|mean|mittelwert|moyenne|平均[值数]?|均值)\s*[:：]?")
UNNAMED = _names(r"column \d+")
# What this reader, pandas, Polars and R call columns that have no names.
AUTOMATIC = _names(r"(column[ _]|(?-i:V))?\d{1,3}|column \d+|unnamed: \d+")
RESULT = _names(
    r"((sub_)?cluster|cluster_name|by_hand|unusual|file_row|rho|delta|theta|halo|centre|confidence"
    r"|given|unsure|representative|candidate_frequency)(_\d+)?"
)
TRUE = frozenset({"true", "wahr", "vrai"})
FALSE = frozenset({"false", "falsch", "faux"})
YES = TRUE | {"yes", "y", "t", "ja", "oui", "是"}
NO = FALSE | {"no", "n", "f", "nein", "non", "否"}


@lru_cache(maxsize=2**14)
def label_rank(name: str) -> int | None:
    """How surely `name` means the true classes: 0 is the surest, None not at all."""
    return next((rank for rank, names in enumerate(LABELS) if names.fullmatch(name)), None)
