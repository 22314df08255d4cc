@echo off
rem Find Python 3.11 or newer, and hand it windows_checkout.py with the arguments.
setlocal
if defined PYTHON call :try "%PYTHON%"
call :try py -3.11
call :try py -3
call :try python
if not defined FOUND_PYTHON (
    echo Sleepviewer needs Python 3.11 or newer. Install it, or name it: set PYTHON=C:\path\to\python.exe 1>&2
    exit /b 1
)
%FOUND_PYTHON% -P "%~dp0windows_checkout.py" %*
exit /b %errorlevel%

:try
if defined FOUND_PYTHON exit /b
%* -c "import sys; sys.exit(sys.version_info < (3, 11))" >nul 2>nul
if "%errorlevel%"=="0" set FOUND_PYTHON=%*
exit /b
