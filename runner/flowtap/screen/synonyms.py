"""What the words on controls mean, in English and Chinese. Data only: `meaning.py` compares labels with it."""

# Each line is one thing that a control does. Labels that do different things are never the same control.
DEEDS = (
    "sign in|log in|login|signin|log on|登录|登入|登陆",
    "sign out|log out|logout|signout|log off|退出登录|登出|注销",
    "sign up|signup|register|create account|create an account|join|注册",
    "ok|okay|yes|confirm|done|finish|apply|submit|set|place|got it|确定|确认|完成|提交|好的|知道了",
    "save|save changes|apply changes|保存",
    "cancel|not now|later|no thanks|取消",
    "close|dismiss|关闭",
    "next|continue|proceed|forward|下一步|继续",
    "back|go back|navigate up|previous|prev|返回|上一步",
    "add|new|create|put|put in|添加|加入|新建|新增|创建",
    "delete|remove|trash|erase|删除|移除",
    "clear|empty|清空|清除",
    "reset|重置",
    "edit|change|modify|update|编辑|修改",
    "search|find|look for|搜索|查找",
    "open|view|show|see|go to|查看|显示|打开",
    "checkout|check out|payment|结算|结账",
    "pay|buy|purchase|place order|submit order|confirm order|支付|付款|购买|下单|提交订单",
    "start|begin|get started|play|resume|开始|播放",
    "retry|try again|refresh|reload|重试|刷新",
    "accept|agree|allow|approve|同意|允许|接受",
    "decline|deny|reject|拒绝",
    "increase|plus|increment|增加",
    "decrease|minus|decrement|减少",
    "select|choose|pick|选择",
    "exit|quit|leave|退出",
    *("stop|end|停止", "pause|暂停", "skip|跳过", "send|发送", "share|分享", "hide|隐藏", "discard|放弃"),
    *("expand|展开", "collapse|收起", "enable|开启|启用", "disable|禁用|停用", "upload|上传", "download|下载"),
    *("import|导入", "export|导出", "archive|归档", "restore|恢复", "undo|撤销", "redo", "copy|复制", "move|移动"),
    "block|屏蔽",
)

# The same deed only as whole labels: "Save" may become "Submit", but "Save draft" not "Submit draft".
SAME_WHEN_ALONE = ("ok|save", "cancel|close", "clear|reset", "decline|block")

THINGS = (
    "cart|basket|bag|trolley|购物车|购物袋",
    "settings|setting|preferences|设置",
    "account|profile|账户|账号|帐号",
    "email|e mail|email address|e mail address|邮箱|电子邮件",
    "phone|phone number|mobile number|telephone|手机号|电话",
    "username|user name|用户名",
    "favourites|favorites|favourite|favorite|wishlist|wish list",
    "more options|more actions|overflow menu",
    "drawer|navigation drawer|navigation menu|side menu|main menu",
    "about|about us|about the app|about this app|关于|关于我们",
    "sort|sort by|order by|排序",
    "theme|mode",
    "notification|notifications|alert|alerts|通知|提醒",
    "coupon|promo|voucher|discount|优惠券",
    "delivery|shipping",
    "help|support|帮助",
    "wifi|wi fi|wlan",
    "item|items|product|products|商品",
)

# One of these on one side only turns a label around, or changes how much it does.
REVERSALS = (
    "not|no|never|don t|dont|without|off|on|out|in|all|up|down|more|less|left|right|first|last|only|already|sold"
    "|ascending|descending|public|private|light|dark|high|low|newest|oldest|before|after"
    "|不|未|已|无|勿|非|全部|所有|ne|pas|nicht|kein|não|nie|non|не"
)

FILLERS = "a|an|the|my|your|to|for|of|this|now|please|here|button|s|立即|请输入|请|去|我的|按钮"

# Fillers only at the start: "Type your name" is "Name", but "Account type" is not "Account".
LEAD_INS = "please|tap|click|here|to|enter|type"

# Names the kind of page, so "General settings" may become "General".
HEADINGS = "settings|options|page|screen|menu|theme|manage"

ID_NOISE = (
    "btn|button|tv|iv|txt|text|view|img|image|icon|ic|item|action|menu|label|title|layout|input|field|et|id|ib|fab"
)
