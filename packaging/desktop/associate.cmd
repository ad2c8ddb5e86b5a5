@echo off
rem Open .ridgelab files with this copy of ridgelab. Needs no administrator.
reg add HKCU\Software\Classes\.ridgelab /ve /d ridgelab.project /f
reg add HKCU\Software\Classes\ridgelab.project\shell\open\command /ve /d "\"%~dp0ridgelab.exe\" \"%%1\"" /f
