// The timeline's pointer, keys and buttons. `select` takes a selection; see main.js.

function listenToPointer(timeline, select) {
  const { box, canvas } = timeline;
  let drag = null;
  let beforeClick = {};
  canvas.onpointerleave = (event) => showTip(event, null);
  canvas.onpointercancel = () => (drag = null);
  canvas.onpointerdown = (event) => {
    drag = { x: event.clientX, y: event.clientY, moved: 0 };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const isDragging = drag && event.buttons;
    showTip(event, isDragging ? null : timeline.sliceAt(event.offsetX, event.offsetY)?.describe());
    if (!isDragging) return;
    const [dx, dy] = [drag.x - event.clientX, drag.y - event.clientY];
    drag = { x: event.clientX, y: event.clientY, moved: drag.moved + Math.abs(dx) + Math.abs(dy) };
    box.scrollTop += dy;
    timeline.pan(dx);
  };
  canvas.onclick = (event) => {
    if (event.detail > 1 || drag?.moved >= 4) return;
    beforeClick = timeline.selection;
    const slice = timeline.sliceAt(event.offsetX, event.offsetY);
    select(slice ? { slice } : {});
  };
  canvas.ondblclick = (event) => {
    // Its first click was not meant to select, so the selection comes back, without moving the view.
    const { from, to } = timeline;
    const top = box.scrollTop;
    if (Object.keys(beforeClick).length) select(beforeClick);
    box.scrollTop = top;
    timeline.show(from, to);
    timeline.zoomAbout(timeline.time(event.offsetX), 0.25);
  };
  const onWheel = (event) => {
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (event.ctrlKey || event.metaKey) {
      timeline.zoomAbout(timeline.time(event.offsetX), Math.exp(clamp(event.deltaY, -40, 40) / 100));
    } else if (sideways) timeline.pan(event.deltaX || event.deltaY);
    else return;
    event.preventDefault();
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}

function listenToKeys(timeline, select) {
  /** Select the slice that `next` gives for the selected one. With none selected, start at one in view. */
  function step(next) {
    const { anchor, selection } = timeline;
    const lane = anchor?.lane ?? lanes.find((lane) => lane.length && timeline.showsLane(lane));
    const slice = selection.slice ? next(selection.slice) : lane && sliceFrom(lane, anchor?.start ?? timeline.from);
    if (slice) select({ slice });
  }
  const along = (by) => step(({ lane, index }) => new Slice(lane, clamp(index + by, 0, lane.length - 1)));
  const across = (by) =>
    step((slice) => {
      let number = slice.lane.number + by;
      while (lanes[number]?.length === 0) number += by;
      return lanes[number] && sliceFrom(lanes[number], clamp(middle(slice), timeline.from, timeline.to));
    });
  const keys = {
    ArrowLeft: () => along(-1),
    ArrowRight: () => along(1),
    Home: () => along(-Infinity),
    End: () => along(Infinity),
    ArrowUp: () => across(-1),
    ArrowDown: () => across(1),
    w: () => timeline.zoom(0.5),
    s: () => timeline.zoom(2),
    a: () => timeline.pan(-120),
    d: () => timeline.pan(120),
  };
  onKeys(timeline.box, keys);
}

function listenToButtons(timeline) {
  $("show-path").onchange = () => timeline.redraw();
  $("zoom-in").onclick = () => timeline.zoom(0.5);
  $("zoom-out").onclick = () => timeline.zoom(2);
  $("fit").onclick = () => timeline.show(0, timeline.end);
}
