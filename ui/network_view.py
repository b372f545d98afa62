"""A network's picture on screen, which can be zoomed, dragged and clicked."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape

from qgis.PyQt.QtCore import QPoint, QPointF, QRectF, Qt, pyqtSignal
from qgis.PyQt.QtGui import (
    QBrush,
    QColor,
    QFont,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from qgis.PyQt.QtWidgets import QApplication, QGraphicsScene, QGraphicsView, QWidget

from .network_picture import FONT_PIXELS, INK, Area, Arrow, Picture, Words

_MARGIN = 12
_LARGEST_FIT = 1.3
_ZOOM_RANGE = (0.05, 5.0)


class NetworkView(QGraphicsView):
    state_clicked = pyqtSignal(str, int)
    """The node's name and the state's position."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.state_areas: dict[tuple[str, int], Area] = {}
        self._pressed: QPoint | None = None
        self._fitting = True
        """Until the user zooms, the picture follows the window's size."""
        self.setScene(QGraphicsScene(self))
        self.setBackgroundBrush(QColor("white"))
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorUnderMouse)

    def show_picture(self, picture: Picture, tips: Mapping[tuple[str, int], str]) -> None:
        scene, no_pen = self.scene(), QPen(Qt.PenStyle.NoPen)
        scene.clear()
        scene.setSceneRect(QRectF(0, 0, *picture.size).adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN))
        for arrow in picture.arrows:
            self._add_arrow(arrow)
        for area, fill, outline in picture.boxes:
            scene.addRect(QRectF(*area), QPen(QColor(outline)) if outline else no_pen, QBrush(QColor(fill)))
        for words in picture.words:
            self._add_words(words)
        self.state_areas = picture.state_areas
        for state, area in self.state_areas.items():
            line = scene.addRect(QRectF(*area), no_pen)
            line.setCursor(Qt.CursorShape.PointingHandCursor)
            line.setToolTip(f"<p>{escape(tips[state])}</p>")

    def fit(self) -> None:
        self._fitting = True
        room, page = self.maximumViewportSize(), self.sceneRect()
        if not page.isEmpty():
            zoom = min((room.width() - 4) / page.width(), (room.height() - 4) / page.height(), _LARGEST_FIT)
            self.setTransform(QTransform.fromScale(zoom, zoom))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fitting:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._fitting = False
        now = self.transform().m11()
        wanted = min(max(now * 1.2 ** (event.angleDelta().y() / 120), _ZOOM_RANGE[0]), _ZOOM_RANGE[1])
        self.scale(wanted / now, wanted / now)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.pos() if event.button() == Qt.MouseButton.LeftButton else None
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A press and release in one place is a click; otherwise the picture was dragged."""
        super().mouseReleaseEvent(event)
        pressed, self._pressed = self._pressed, None
        if pressed is None or (event.pos() - pressed).manhattanLength() >= QApplication.startDragDistance():
            return
        point = self.mapToScene(pressed)
        if clicked := next((state for state, area in self.state_areas.items() if QRectF(*area).contains(point)), None):
            self.state_clicked.emit(*clicked)

    def _add_arrow(self, arrow: Arrow) -> None:
        start, *points = (QPointF(*point) for point in arrow.curve)
        path, colour = QPainterPath(start), QColor(arrow.colour)
        for piece in range(0, len(points), 3):
            path.cubicTo(*points[piece : piece + 3])
        self.scene().addPath(path, QPen(colour, 1.2))
        self.scene().addPolygon(QPolygonF([QPointF(*point) for point in arrow.head]), QPen(colour), QBrush(colour))

    def _add_words(self, words: Words) -> None:
        font = QFont(self.font())
        font.setPixelSize(int(FONT_PIXELS))
        item = self.scene().addSimpleText(words.text, font)
        item.setBrush(QColor(INK))
        size, share = item.boundingRect(), {"left": 0, "center": 0.5, "right": 1}[words.side]
        item.setPos(words.anchor[0] - share * size.width(), words.anchor[1] - size.height() / 2)
