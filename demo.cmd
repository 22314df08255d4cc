@echo off
rem Set everything up, and open a simulated night. Arguments go to `sleepviewer demo`.
"%~dp0packaging\windows_checkout.cmd" demo %*
