<?xml version="1.0" encoding="UTF-8"?>
<hierarchy>
<node class="android.widget.FrameLayout" package="com.android.systemui" resource-id="navigation_bar_frame" bounds="[0,2274][1080,2400]">
<node class="android.widget.LinearLayout" package="com.android.systemui" resource-id="nav_buttons" drawing-order="1" bounds="[0,2274][1080,2400]">
<node class="android.widget.ImageView" package="com.android.systemui" resource-id="back" content-desc="Back" clickable="true" drawing-order="1" bounds="[105,2274][395,2400]"/>
<node class="android.widget.ImageView" package="com.android.systemui" resource-id="home" content-desc="Home" clickable="true" drawing-order="2" bounds="[395,2274][685,2400]"/>
<node class="android.widget.ImageView" package="com.android.systemui" resource-id="recent_apps" content-desc="Overview" clickable="true" drawing-order="3" bounds="[685,2274][975,2400]"/>
</node>
</node>
<node class="android.widget.FrameLayout" package="com.android.systemui" bounds="[0,0][1080,74]">
<node class="android.widget.FrameLayout" package="com.android.systemui" resource-id="status_bar" drawing-order="1" bounds="[0,0][1080,74]">
<node class="android.widget.LinearLayout" package="com.android.systemui" resource-id="status_bar_contents" drawing-order="1" bounds="[0,0][1080,74]">
<node class="android.widget.TextView" package="com.android.systemui" resource-id="clock" text="9:30" content-desc="9:30 AM" drawing-order="1" bounds="[52,14][121,60]"/>
<node class="android.widget.LinearLayout" package="com.android.systemui" resource-id="system_icons" drawing-order="3" bounds="[922,13][1028,60]">
<node class="android.widget.ImageView" package="com.android.systemui" resource-id="wifi_signal" content-desc="Wifi signal full." drawing-order="1" bounds="[922,16][964,58]"/>
<node class="android.widget.ImageView" package="com.android.systemui" resource-id="battery" content-desc="Battery 100 percent." drawing-order="2" bounds="[980,13][1028,60]"/>
</node>
</node>
</node>
</node>
<node class="android.widget.FrameLayout" package="com.example.shop" bounds="[0,0][1080,2400]">
<node class="android.widget.LinearLayout" package="com.example.shop" drawing-order="1" bounds="[0,0][1080,2400]">
<node class="android.view.View" package="com.example.shop" resource-id="statusBarBackground" drawing-order="1" bounds="[0,0][1080,74]"/>
<node class="android.widget.FrameLayout" package="com.example.shop" drawing-order="2" bounds="[0,74][1080,2274]">
<node class="android.widget.LinearLayout" package="com.example.shop" resource-id="action_bar_root" drawing-order="1" bounds="[0,74][1080,2274]">
<node class="android.widget.FrameLayout" package="com.example.shop" resource-id="content" drawing-order="1" bounds="[0,74][1080,2274]">
<node class="android.view.ViewGroup" package="com.example.shop" resource-id="cart_page" drawing-order="1" bounds="[0,74][1080,2274]">
<node class="android.widget.LinearLayout" package="com.example.shop" resource-id="app_bar" drawing-order="1" bounds="[0,74][1080,220]">
<node class="android.view.ViewGroup" package="com.example.shop" resource-id="toolbar" drawing-order="1" bounds="[0,74][1080,220]">
<node class="android.widget.ImageButton" package="com.example.shop" content-desc="Navigate up" clickable="true" drawing-order="1" bounds="[10,84][136,210]"/>
<node class="android.widget.TextView" package="com.example.shop" text="Cart" drawing-order="2" bounds="[136,110][247,184]"/>
</node>
</node>
<node class="androidx.recyclerview.widget.RecyclerView" package="com.example.shop" resource-id="cart_items" drawing-order="2" bounds="[0,220][1080,1815]">
<node class="androidx.cardview.widget.CardView" package="com.example.shop" resource-id="cart_line" drawing-order="1" bounds="[42,252][1038,556]">
<node class="android.widget.LinearLayout" package="com.example.shop" drawing-order="1" bounds="[74,278][1006,404]">
<node class="android.widget.ImageView" package="com.example.shop" resource-id="image" drawing-order="1" bounds="[74,278][200,404]"/>
<node class="android.widget.TextView" package="com.example.shop" resource-id="name" text="Pebble Speaker" drawing-order="2" bounds="[231,313][851,370]"/>
<node class="android.widget.TextView" package="com.example.shop" resource-id="price" text="$49.98" drawing-order="3" bounds="[882,315][1006,368]"/>
</node>
<node class="android.widget.LinearLayout" package="com.example.shop" resource-id="line_controls" drawing-order="2" bounds="[74,404][1006,530]">
<node class="android.widget.ImageButton" package="com.example.shop" resource-id="decrease" content-desc="Decrease quantity" clickable="true" drawing-order="1" bounds="[74,404][200,530]"/>
<node class="android.widget.TextView" package="com.example.shop" resource-id="quantity" text="2" drawing-order="2" bounds="[200,439][284,496]"/>
<node class="android.widget.ImageButton" package="com.example.shop" resource-id="increase" content-desc="Increase quantity" clickable="true" drawing-order="3" bounds="[284,404][410,530]"/>
<node class="android.widget.Button" package="com.example.shop" resource-id="remove" text="Remove" clickable="true" drawing-order="5" bounds="[769,410][1006,525]"/>
</node>
</node>
</node>
<node class="android.widget.LinearLayout" package="com.example.shop" resource-id="cart_summary" drawing-order="3" bounds="[0,1815][1080,2274]">
<node class="android.widget.LinearLayout" package="com.example.shop" drawing-order="1" bounds="[52,1857][1028,1910]">
<node class="android.widget.TextView" package="com.example.shop" text="Subtotal" drawing-order="1" bounds="[52,1857][903,1910]"/>
<node class="android.widget.TextView" package="com.example.shop" resource-id="subtotal" text="$49.98" drawing-order="2" bounds="[903,1857][1028,1910]"/>
</node>
<node class="android.widget.LinearLayout" package="com.example.shop" drawing-order="2" bounds="[52,1937][1028,1990]">
<node class="android.widget.TextView" package="com.example.shop" text="Shipping" drawing-order="1" bounds="[52,1937][926,1990]"/>
<node class="android.widget.TextView" package="com.example.shop" resource-id="shipping" text="$5.00" drawing-order="2" bounds="[926,1937][1028,1990]"/>
</node>
<node class="android.widget.LinearLayout" package="com.example.shop" drawing-order="3" bounds="[52,2016][1028,2080]">
<node class="android.widget.TextView" package="com.example.shop" text="Total" drawing-order="1" bounds="[52,2016][878,2080]"/>
<node class="android.widget.TextView" package="com.example.shop" resource-id="total" text="$59.98" drawing-order="2" bounds="[878,2016][1028,2080]"/>
</node>
<node class="android.widget.Button" package="com.example.shop" resource-id="checkout" text="Checkout" clickable="true" drawing-order="4" bounds="[52,2106][1028,2232]"/>
</node>
</node>
</node>
</node>
</node>
<node class="android.view.View" package="com.example.shop" resource-id="navigationBarBackground" drawing-order="3" bounds="[0,2274][1080,2400]"/>
</node>
</node>
</hierarchy>
