"""Run inside the QGIS desktop: clicks through the plugin's menu and writes what it saw to seen.json."""

import json
import os
import traceback
from pathlib import Path

import qgis.utils
from qgis.core import QgsApplication, QgsProject
from qgis.PyQt.QtCore import QEventLoop, QTimer
from qgis.PyQt.QtWidgets import QApplication, QDialog


def menus():
    return [action.menu() for action in qgis.utils.iface.pluginMenu().actions() if action.text() == "EcoGauge"]


def tool_count():
    return len(QgsApplication.processingRegistry().providerById("ecogauge").algorithms())


def opened_by(action):
    before = {widget for widget in QApplication.topLevelWidgets() if widget.isVisible()}
    action.trigger()
    shown = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible() and widget not in before]
    return next(widget for widget in shown if isinstance(widget, QDialog))


def visit():
    install, sample, explorer = actions = menus()[0].actions()
    seen = {"menu": [action.text() for action in actions], "tools": tool_count(), "dialogs": []}
    for action in (install, explorer):
        dialog = opened_by(action)
        seen["dialogs"].append(dialog.windowTitle().rpartition(" - ")[2])
        dialog.close()
    loop = QEventLoop()
    qgis.utils.iface.projectRead.connect(loop.quit)
    opened_by(sample).runButton().click()
    if not QgsProject.instance().baseName():
        loop.exec()
    seen["project"] = QgsProject.instance().baseName()
    qgis.utils.reloadPlugin("ecogauge")
    return seen | {"tools after an upgrade": tool_count(), "menus after an upgrade": len(menus())}


def main():
    try:
        Path("seen.json").write_text(json.dumps(visit()), encoding="utf-8")
    except Exception:
        os.write(2, traceback.format_exc().encode())
    os._exit(0)  # Quitting would ask whether to save the project.


QTimer.singleShot(0, main)
