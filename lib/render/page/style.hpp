// The pages' style sheet.
#pragma once

#include <string_view>

namespace gpuprobe::page {

inline constexpr std::string_view style_sheet = R"css(
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --panel: #fff; --edge: #dfe2e7; --grid: #eceef2; --ink: #171b22; --soft: #5b6472;
  --pass: #14793f; --fail: #c62839; --inconclusive: #946200;
  --c0: #2563d9; --c1: #d9730d; --c2: #0d9482; --c3: #9446d6; --c4: #cf3f8c; --c5: #74801c;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1217; --panel: #181c23; --edge: #2b313c; --grid: #232933; --ink: #e8ebf0;
    --soft: #9aa4b3; --pass: #4fcb84; --fail: #ff7580; --inconclusive: #ecb94a;
    --c0: #6aa3ff; --c1: #f7a350; --c2: #3fd0bb; --c3: #c491f7; --c4: #f584bf; --c5: #bccb58;
  }
}
* { box-sizing: border-box; margin: 0; padding: 0; }
body {
  background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 15px/1.45 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
  font-variant-numeric: tabular-nums;
}
main { max-width: 1200px; margin: 0 auto; padding: 28px clamp(10px, 3vw, 28px) 56px; }
article + article { margin-top: 56px; padding-top: 28px; border-top: 2px solid var(--edge); }
header { margin-bottom: 18px; }
h1 { font-size: clamp(22px, 4vw, 32px); line-height: 1.2; letter-spacing: -.02em; }
h2 { font-size: 18px; margin: 30px 0 12px; }
h3 { font-size: 15px; }
p, small, dt, thead { color: var(--soft); }
ul { list-style: none; }
code { font-size: 12px; color: var(--soft); }
.kind { color: var(--c0); font-weight: 600; font-size: 14px; }
.pass { --tone: var(--pass); } .fail { --tone: var(--fail); }
.inconclusive { --tone: var(--inconclusive); }
p.pass, p.fail, p.inconclusive, small.pass, small.fail, small.inconclusive { color: var(--tone); }

.panel, .banner {
  background: var(--panel); border: 1px solid var(--edge); border-radius: 10px;
  padding: 14px 16px; min-width: 0;
}
.banner { border-left: 6px solid var(--tone); margin-bottom: 14px; }
.banner h2 { color: var(--tone); margin: 0; font-size: 24px; text-transform: capitalize; }
.banner li { position: relative; padding-left: 18px; }
.banner li, .banner p + ul { margin-top: 5px; }
.banner li:first-child { margin-top: 0; }
.banner li::before {
  content: ""; position: absolute; left: 1px; top: .45em; width: 9px; height: 9px;
  border-radius: 50%; background: var(--tone);
}

.tiles, .charts { display: grid; gap: 14px; }
.tiles { grid-template-columns: repeat(4, 1fr); }
.charts { grid-template-columns: repeat(auto-fill, minmax(min(100%, 430px), 1fr)); }
.charts.small { grid-template-columns: repeat(auto-fill, minmax(min(100%, 320px), 1fr)); }
.tile h3, .tile p, figcaption p { font-size: 13px; }
.tile h3 { color: var(--soft); font-weight: 500; }
.tile b { display: block; font-size: clamp(20px, 3vw, 28px); letter-spacing: -.02em; }
.tile small { font-size: 14px; font-weight: 500; letter-spacing: 0; }
.meter { height: 4px; margin: 2px 0 5px; border-radius: 2px; background: var(--edge); }
.meter div { height: 100%; border-radius: 2px; background: var(--c0); }
@media (max-width: 760px) { .tiles { grid-template-columns: 1fr 1fr; gap: 10px; } }

figure { display: flex; flex-direction: column; overflow: hidden; }
.c0 { --c: var(--c0); } .c1 { --c: var(--c1); } .c2 { --c: var(--c2); } .c3 { --c: var(--c3); }
.c4 { --c: var(--c4); } .c5 { --c: var(--c5); } .c6 { --c: var(--fail); }
.c7 { --c: var(--soft); } .c8 { --c: var(--ink); }
.legend .c7::before { border-top: 2px dashed var(--c); } .legend .c8::before { border-width: 2px; }
polyline.c7 { stroke-dasharray: 5 4; } polyline.c7, polyline.c8 { stroke-width: 1.5px; }
.c7 circle, .c8 circle { fill-opacity: .4; }
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; margin-top: 6px; font-size: 12px; }
.legend li::before {
  content: ""; display: inline-block; width: 14px; margin-right: 5px; vertical-align: middle;
  border-top: 3px solid var(--c);
}
.legend .old::before { border-top: 2px dashed var(--soft); }
.plot { margin-top: auto; padding: 34px 14px 40px 44px; }
.plot > svg { display: block; width: 100%; height: 230px; }
.small .plot > svg { height: 120px; }
svg { overflow: visible; }
text { fill: var(--soft); font-size: 11px; pointer-events: none; }
.middle { text-anchor: middle; } .end { text-anchor: end; }
.name { font-size: 12px; }
.note {
  fill: var(--ink); stroke: var(--panel); stroke-width: 3px; stroke-linejoin: round;
  paint-order: stroke;
}
line { stroke: var(--soft); }
.grid { stroke: var(--grid); } .axis { opacity: .5; } .ceiling { stroke-width: 1.5px; }
.level { stroke-dasharray: 3 4; opacity: .7; } .level.alarm { stroke: var(--fail); opacity: 1; }
.band { fill: var(--soft); opacity: .14; } .band.alarm { fill: var(--fail); opacity: .2; }
polyline {
  fill: none; stroke: var(--c); stroke-width: 2px; stroke-linejoin: round;
  vector-effect: non-scaling-stroke;
}
polyline.old { stroke-dasharray: 5 4; opacity: .55; }
.mark { cursor: pointer; }
.mark circle, .mark rect { fill: var(--c); stroke: var(--c); stroke-opacity: 0; }
.mark circle { stroke-width: 12px; } .dense circle { stroke-width: 5px; }
.old .mark circle { fill-opacity: .35; }
.doubt circle { fill: var(--panel); stroke: var(--inconclusive); stroke-opacity: 1; }
.mark.doubt circle { stroke-width: 2px; }
.mark text { display: none; fill: var(--ink); font-size: 12px; font-weight: 600; }
.mark:hover text { display: block; }
.mark:hover circle { stroke-opacity: .35; } .mark:hover rect { fill: var(--ink); }
svg:has(.mark:hover) .upper { display: none; }

.layout { grid-template-columns: repeat(auto-fit, minmax(min(100%, 430px), 1fr)); }
.layout p { margin-top: 8px; font-size: 13px; }
.sms { display: flex; flex-wrap: wrap; gap: 3px; margin-top: 3px; }
.sms li {
  min-width: 26px; border: 1.5px solid var(--c); border-radius: 4px;
  font-size: 11px; line-height: 22px; text-align: center;
}

.advice { padding-left: 22px; } .advice li + li, .advice + p { margin-top: 8px; }
.lane { display: block; width: 100%; height: 34px; background: var(--grid); }
.lane rect { fill: var(--c); } .lane rect:hover { fill: var(--ink); }
.ticks { display: flex; justify-content: space-between; }
.ranked th:nth-child(2) { width: 36%; text-align: left; } .ranked th:first-child { width: 40%; }
.bar { text-align: left; white-space: nowrap; vertical-align: middle; }
.bar i { display: inline-block; height: 14px; background: var(--c); } .bar .needed { opacity: .3; }
.bar small { display: block; white-space: normal; }

.tables { columns: 430px; column-gap: 14px; }
.tables .panel { break-inside: avoid; margin-bottom: 14px; }
table { width: 100%; border-collapse: collapse; font-size: 14px; }
th, td { padding: 6px 0 6px 10px; text-align: right; vertical-align: top; font-weight: 400; }
th:first-child { padding-left: 0; text-align: left; }
td { min-width: 5.5em; } td b { font-weight: 600; }
td.pass, td.fail { color: var(--tone); font-weight: 600; }
thead { font-size: 12px; }
tbody tr { border-top: 1px solid var(--grid); }
.wide { overflow-x: auto; } .wide th:first-child { min-width: 10em; }
h3 + table { margin-top: 6px; }
table small { display: block; font-size: 12px; }
dl { display: grid; grid-template-columns: fit-content(40%) 1fr; gap: 4px 16px; font-size: 14px; }
dt { overflow-wrap: break-word; }
@media (max-width: 430px) { table { font-size: 13px; } td { min-width: 5em; padding-left: 4px; } }
)css";

}  // namespace gpuprobe::page
