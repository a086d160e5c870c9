"""Compiled searches: shattered sets, shattered trees and separating columns."""
